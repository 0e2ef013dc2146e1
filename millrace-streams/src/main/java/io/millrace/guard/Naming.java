package io.millrace.guard;

import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Says how a topology can give a store the name that it had before. */
final class Naming {
    private static final Pattern OPERATORS_STORE = Pattern.compile("(.+)-(pending|ids|timers|schedule|times|store)");

    /** What the stores of Millrace's own operators hold. Their suffixes alone could also be the application's choice. */
    private static final Pattern OPERATORS_LAYOUT = Pattern.compile(
            "records that await a call|timers.*|(ids in windows of|times of writes by|keys in the order of) .*");

    private static final String EXPIRY = "-expiry";

    private Naming() {}

    /** Takes the store, and all that was held with it, by name. */
    static String adviceFor(StateLocation earlier, Map<String, StateLocation> before) {
        String store = earlier.name();
        Matcher parts = OPERATORS_STORE.matcher(store);
        if (parts.matches()) {
            String operator = parts.group(1);
            // Expiry may keep a copy of its table, which looks like any other but for the schedule beside it.
            StateLocation witness =
                    parts.group(2).equals("store") ? before.getOrDefault(operator + "-schedule", earlier) : earlier;
            if (operator.startsWith("MILLRACE-")
                    || OPERATORS_LAYOUT.matcher(witness.layout()).matches()) {
                return ofOperator(operator, before);
            }
        }
        // The names of buffers and of a join's inner stores always get a suffix.
        if (store.matches("KTABLE-SUPPRESS-.*|KSTREAM-OUTERSHARED-.*|KTABLE-FK-JOIN-SUBSCRIPTION-.*")) {
            return "Its name is generated: move new steps behind it, in the order of the builder's calls.";
        }
        return store.matches("KSTREAM-(JOIN|OUTER)(THIS|OTHER)-.*")
                ? "To keep the state, give that side of the join a store supplier named \"%s\".".formatted(store)
                : "To keep the state, name that store with Materialized.as(\"%s\"), or in its supplier."
                        .formatted(store);
    }

    private static String ofOperator(String operator, Map<String, StateLocation> before) {
        String named = "To keep the state, name its operator with Named.as(\"%s\").".formatted(operator);
        if (!operator.endsWith(EXPIRY)) {
            return named;
        }
        String expiring = operator.substring(0, operator.length() - EXPIRY.length());
        return before.containsKey(expiring)
                ? named + " Where Expiry wraps a store's builder, keep that store's name, \"%s\".".formatted(expiring)
                : named;
    }
}

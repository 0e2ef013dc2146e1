package io.millrace.guard;

import io.millrace.guard.StateLocation.Backing;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A way in which a topology does not fit what an earlier one holds. It does harm only if something is held there.
 *
 * @param usurper what has the same name now, and would misread the state; null if the state is merely orphaned
 * @param report the difference and its remedy, to follow the label of the earlier location
 */
record Difference(StateLocation earlier, @Nullable StateLocation usurper, String report) {
    static final String DRAIN = "Run the earlier version until it has read them all.";

    /** Compares what there is with a topology's locations, which are given by name. */
    static List<Difference> between(Collection<StateLocation> before, Map<String, StateLocation> now) {
        Map<String, StateLocation> beforeByName = new HashMap<>();
        before.stream().filter(location -> !location.abandoned()).forEach(held -> beforeByName.put(held.name(), held));
        List<Difference> differences = new ArrayList<>();
        for (StateLocation earlier : before) {
            StateLocation namesake = now.get(earlier.name());
            String naming = Naming.adviceFor(earlier, beforeByName);
            Optional<String> report = earlier.abandoned()
                    ? reuse(namesake)
                    : heirOf(earlier, beforeByName, now)
                            .map(heir -> renaming(earlier, heir, naming))
                            .or(() -> namesake == null ? removal(earlier, naming) : change(earlier, namesake, naming));
            report.ifPresent(text -> differences.add(new Difference(earlier, namesake, text)));
        }
        return differences;
    }

    /** What the earlier location has become, if that now has another name. */
    private static Optional<StateLocation> heirOf(
            StateLocation earlier, Map<String, StateLocation> before, Map<String, StateLocation> now) {
        StateLocation namesake = now.get(earlier.name());
        // To give a name is to say which state is meant.
        if (!earlier.isOriginal() || (namesake != null && !namesake.generated())) {
            return Optional.empty();
        }
        int toBeat = namesake == null ? 0 : namesake.likenessTo(earlier);
        return now.values().stream()
                .filter(heir -> heir.isRepartition() == earlier.isRepartition() && heir.likenessTo(earlier) > toBeat)
                .filter(heir -> {
                    StateLocation own = before.get(heir.name());
                    return own == null || (heir.generated() && heir.likenessTo(earlier) > heir.likenessTo(own));
                })
                .max(Comparator.comparing(heir -> heir.likenessTo(earlier)));
    }

    private static String renaming(StateLocation earlier, StateLocation heir, String naming) {
        String renamed = "seems to be called '%s' now".formatted(heir.name());
        return earlier.isRepartition()
                ? "has unread records, and %s. %s".formatted(renamed, DRAIN)
                : "%s, which would not find its state. %s".formatted(renamed, naming);
    }

    private static Optional<String> removal(StateLocation earlier, String naming) {
        if (!earlier.isOriginal()) {
            return Optional.empty();
        }
        return Optional.of(
                earlier.isRepartition()
                        ? "has unread records, but is no longer in the topology. " + DRAIN
                        : "has state, but is no longer in the topology. Put it back, unless it has only been renamed. "
                                + naming);
    }

    private static Optional<String> reuse(@Nullable StateLocation namesake) {
        return namesake != null && namesake.ownsTopic()
                ? Optional.of("would find what was given up under this name earlier. Choose another name.")
                : Optional.empty();
    }

    private static Optional<String> change(StateLocation earlier, StateLocation now, String naming) {
        if (now.backing() == Backing.CHANGELOG
                && (earlier.backing() == Backing.SOURCE_TOPIC || earlier.backing() == Backing.LOCAL_FILES)) {
            return Optional.of("would be rebuilt from a changelog that lacks its state. "
                    + (earlier.backing() == Backing.SOURCE_TOPIC
                            ? "Keep reuse.ktable.source.topics in topology.optimization, and the table without Expiry."
                            : "Keep its logging disabled."));
        }
        if (!earlier.isOriginal() || !now.isOriginal()) {
            return Optional.empty();
        }
        if (!now.canRead(earlier)) {
            return Optional.of(
                    "holds %s, and would be read as %s. Undo that change.".formatted(earlier.layout(), now.layout()));
        }
        if (now.generated() && now.likenessTo(earlier) == 0) {
            return Optional.of("holds what came from %s, and its generated name now falls to one that is fed by %s. %s"
                    .formatted(
                            earlier.lineage().inputs(),
                            now.lineage().inputs(),
                            earlier.isRepartition() ? DRAIN : "It may be the same store. " + naming));
        }
        return Optional.empty();
    }
}

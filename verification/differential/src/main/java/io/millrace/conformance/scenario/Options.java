package io.millrace.conformance.scenario;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.Collectors;

/** An immutable set of choices. It holds only those that differ from their default. */
public final class Options {
    public static final Options NONE = new Options(Map.of());

    private final Map<Option<?>, Object> chosen;

    private Options(Map<Option<?>, Object> chosen) {
        this.chosen = Collections.unmodifiableMap(chosen);
    }

    @SuppressWarnings("unchecked") // Only with() puts values, and it pairs each with an option of its type.
    public <T> T get(Option<T> option) {
        return (T) chosen.getOrDefault(option, option.defaultValue);
    }

    public <T> Options with(Option<T> option, T value) {
        Map<Option<?>, Object> copy = new LinkedHashMap<>(chosen);
        if (value.equals(option.defaultValue)) {
            copy.remove(option);
        } else {
            copy.put(option, value);
        }
        return new Options(copy);
    }

    public <T> Options without(Option<T> option) {
        return with(option, option.defaultValue);
    }

    public Map<Option<?>, Object> chosen() {
        return chosen;
    }

    @Override
    public String toString() {
        return chosen.entrySet().stream()
                .map(entry -> entry.getValue().equals(true) ? entry.getKey().toString() : entry.toString())
                .collect(Collectors.joining(" "));
    }
}

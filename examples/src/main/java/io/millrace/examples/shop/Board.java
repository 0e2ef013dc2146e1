package io.millrace.examples.shop;

import static java.util.stream.Collectors.joining;

import java.io.PrintWriter;
import java.util.Collection;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Function;

/** The current rows of one result, and which of them have changed since they were last shown. */
final class Board<V> {
    private final String title;
    private final Function<V, String> format;
    private final NavigableMap<String, V> rows = new TreeMap<>();
    private final NavigableMap<String, V> changed = new TreeMap<>();

    Board(String title, Function<V, String> format) {
        this.title = title;
        this.format = format;
    }

    void put(String row, V value) {
        rows.put(row, value);
        changed.put(row, value);
    }

    Collection<V> values() {
        return rows.values();
    }

    void printChanges(PrintWriter out, long second) {
        if (!changed.isEmpty()) {
            String line = changed.entrySet().stream()
                    .map(row -> row.getKey() + " " + format.apply(row.getValue()))
                    .collect(joining(" | "));
            out.printf("%3d s  %-19s  %s%n", second, title, line);
            changed.clear();
        }
    }

    void printAll(PrintWriter out) {
        out.printf("%n%s%n", title);
        rows.forEach((row, value) -> out.printf("  %-12s  %s%n", row, format.apply(value)));
    }
}

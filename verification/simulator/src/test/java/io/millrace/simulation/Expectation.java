package io.millrace.simulation;

import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What a topic must hold, as a plain function of the input that has been committed. Under exactly-once it holds just
 * that after every commit. What it means for nothing to be lost under at-least-once depends on the {@link Kind}.
 *
 * @param rows is given the committed input of any topic, repartition topics too, by name
 */
record Expectation(String topic, Kind kind, Function<byte[], String> values, Function<Input, List<Row>> rows) {
    interface Input {
        List<Event> of(String topic);
    }

    record Row(String key, String value) {
        @Override
        public String toString() {
            return key + "=" + value;
        }
    }

    enum Kind {
        /** Each record counts, in any order. Repeated work may repeat them. */
        RECORDS,
        /** Each key has one number, written once. Repeated work may repeat it, or raise it. */
        FINAL_COUNTS,
        /** The last number of each key counts. Repeated work may raise it. */
        COUNTS,
        /** The last list of each key counts. Repeated work may repeat items, and rows are right only in the end. */
        LISTS,
        /** The last value of each key counts. Repeated work may go another way, so nothing is promised of it. */
        ORDER_DEPENDENT
    }

    static Expectation of(String topic, Kind kind, Function<Input, List<Row>> rows) {
        return new Expectation(topic, kind, Event::text, rows);
    }

    static Expectation ofTable(String topic, Kind kind, Function<Input, Map<String, String>> table) {
        return of(topic, kind, input -> rowsOf(table.apply(input)));
    }

    /** For a topic whose values are binary numbers. */
    Expectation ofLongs() {
        return new Expectation(
                topic, kind, bytes -> Long.toString(ByteBuffer.wrap(bytes).getLong()), rows);
    }

    /** The same for some keys only. */
    Expectation only(Predicate<String> keys) {
        return new Expectation(
                topic,
                kind,
                values,
                input -> rows.apply(input).stream()
                        .filter(row -> keys.test(row.key()))
                        .toList());
    }

    static List<Row> rowsOf(Map<String, String> table) {
        return table.entrySet().stream()
                .map(row -> new Row(row.getKey(), row.getValue()))
                .toList();
    }

    static Map<String, String> latest(List<Event> events) {
        Map<String, String> table = new HashMap<>();
        events.forEach(event -> table.compute(event.key(), (key, old) -> event.value()));
        return table;
    }

    /** Says how the topic differs from what is expected, if it does. */
    Optional<String> checkExactly(Input input, List<Event> written) {
        List<Row> actual = kind == Kind.RECORDS || kind == Kind.FINAL_COUNTS ? all(written) : rowsOf(latest(written));
        Map<Row, Integer> surplus = new LinkedHashMap<>();
        actual.forEach(row -> surplus.merge(row, 1, Integer::sum));
        rows.apply(input).forEach(row -> surplus.merge(row, -1, Integer::sum));
        surplus.values().removeIf(count -> count == 0);
        return surplus.isEmpty()
                ? Optional.empty()
                : Optional.of("%s lacks %s, and should not have %s"
                        .formatted(
                                topic,
                                surplus.keySet().stream()
                                        .filter(row -> surplus.get(row) < 0)
                                        .toList(),
                                surplus.keySet().stream()
                                        .filter(row -> surplus.get(row) > 0)
                                        .toList()));
    }

    /** Says which of the expected rows no record has ever accounted for. */
    Optional<String> checkNothingLost(Input input, List<Event> written) {
        if (kind == Kind.RECORDS) {
            Set<Row> actual = new HashSet<>(all(written));
            return lacking(rows.apply(input), actual::contains);
        }
        if (kind == Kind.COUNTS || kind == Kind.FINAL_COUNTS) {
            Map<String, Long> highest = new HashMap<>();
            written.stream()
                    .filter(event -> event.value() != null)
                    .forEach(event -> highest.merge(event.key(), Long.parseLong(event.value()), Math::max));
            return lacking(
                    rows.apply(input), row -> highest.getOrDefault(row.key(), 0L) >= Long.parseLong(row.value()));
        }
        return Optional.empty();
    }

    /** For an output of exact state, once all input is committed: says which records no processing of that input could have written. */
    Optional<String> checkNothingInvented(Input input, List<Event> written) {
        List<Row> expected = rows.apply(input);
        Map<String, String> last = new HashMap<>();
        expected.forEach(row -> last.put(row.key(), row.value()));
        List<Row> invented = all(written).stream()
                .filter(row -> switch (kind) {
                    case RECORDS, FINAL_COUNTS -> !expected.contains(row);
                    case COUNTS -> Long.parseLong(row.value()) > Long.parseLong(last.getOrDefault(row.key(), "0"));
                    case LISTS ->
                        row.value() != null
                                && itemsOf(List.of(row)).size() < row.value().split(" ", -1).length;
                    case ORDER_DEPENDENT -> false;
                })
                .toList();
        return invented.isEmpty() ? Optional.empty() : Optional.of("%s should not have %s".formatted(topic, invented));
    }

    /** Says for which keys the last record falls short, once all input has been processed at least once. */
    Optional<String> checkSettled(Input input, List<Event> written) {
        Map<String, String> last = latest(written);
        List<Row> expected = rows.apply(input);
        return switch (kind) {
            case RECORDS, ORDER_DEPENDENT -> Optional.empty();
            case COUNTS, FINAL_COUNTS ->
                lacking(
                        expected,
                        row -> Long.parseLong(last.getOrDefault(row.key(), "0")) >= Long.parseLong(row.value()));
            case LISTS ->
                itemsOf(expected).equals(itemsOf(rowsOf(last)))
                        ? Optional.empty()
                        : Optional.of("%s ends with %s, and not with %s".formatted(topic, last, expected));
        };
    }

    private static Set<Row> itemsOf(List<Row> lists) {
        return lists.stream()
                .flatMap(list -> Stream.of(list.value().split(" ")).map(item -> new Row(list.key(), item)))
                .collect(Collectors.toSet());
    }

    private Optional<String> lacking(List<Row> expected, Predicate<Row> present) {
        List<Row> lost = expected.stream().filter(present.negate()).toList();
        return lost.isEmpty() ? Optional.empty() : Optional.of("%s has lost %s".formatted(topic, lost));
    }

    private static List<Row> all(List<Event> events) {
        return events.stream().map(event -> new Row(event.key(), event.value())).toList();
    }
}

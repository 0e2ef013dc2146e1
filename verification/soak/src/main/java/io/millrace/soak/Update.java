package io.millrace.soak;

import java.util.List;
import java.util.stream.Stream;

/** A record of the output or of a changelog: the ids of all events in a row of a store. The last is the event that caused the update. */
record Update(String row, List<Integer> ids) {
    static String basket(String customer) {
        return "basket/" + customer;
    }

    static String window(String customer, long startMs) {
        return "window/" + customer + "/" + startMs;
    }

    static Update parse(String row, String ids) {
        return new Update(
                row, Stream.of(ids.split(",", -1)).map(Integer::valueOf).toList());
    }

    /** Only changelogs have these. */
    static Update deletion(String row) {
        return new Update(row, List.of());
    }

    boolean isDeletion() {
        return ids.isEmpty();
    }

    int cause() {
        return ids.get(ids.size() - 1);
    }
}

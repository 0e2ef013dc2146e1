package io.millrace.conformance.broker.upgrade;

import static io.millrace.conformance.broker.upgrade.Application.ANSWERS;
import static io.millrace.conformance.broker.upgrade.Application.EVENTS;
import static io.millrace.conformance.broker.upgrade.Application.QUESTIONS;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;

/** The input, stage by stage, and all results that are due after each. Windows are 10 s long, and a join spans 5 s. */
final class Story {
    /** Key {@code n} is in partition {@code n % 2} and in group {@code n / 2}, so each group draws on both partitions. */
    static final int KEYS = 4;

    record Input(String topic, int partition, int second, String key, String value) {}

    private Story() {}

    /** The release's first run. It is closed, so that each store has files. */
    static List<Input> first() {
        return inOrder(events(1), events(2), questions(1), events(11));
    }

    static Map<String, List<String>> afterFirst() {
        return results(3, List.of("0s:2"), List.of("0s:4"), List.of(), List.of());
    }

    /** Its second run, which leaves the windows of 20 s and the questions of 21 s pending. */
    static List<Input> second() {
        return inOrder(events(21), events(22), questions(21));
    }

    static Map<String, List<String>> afterSecond() {
        return results(5, List.of("0s:2", "10s:1"), List.of("0s:4", "10s:2"), List.of("q1:null"), List.of("q1:null"));
    }

    /** Sent before the upgrade and not committed. These are late, and so cannot give a lost clock its time back. */
    static List<Input> unfinished() {
        return inOrder(events(4), List.of(new Input(EVENTS, 0, 4, "k0", Application.STALL)));
    }

    /** The first input after the upgrade, for a window that the release has closed. */
    static List<Input> late() {
        return events(3);
    }

    /** Adds to the pending windows, and answers one of the pending questions. */
    static List<Input> further() {
        return inOrder(events(23), List.of(new Input(ANSWERS, 0, 24, "k0", "yes")));
    }

    /** Closes all that is pending. */
    static List<Input> closing() {
        return inOrder(events(100), questions(100));
    }

    static Map<String, List<String>> atTheEnd() {
        return results(
                9,
                List.of("0s:2", "10s:1", "20s:3"),
                List.of("0s:4", "10s:2", "20s:6"),
                List.of("q1:null", "q21:yes"),
                List.of("q1:null", "q21:null"));
    }

    private static Map<String, List<String>> results(
            int eventsPerKey,
            List<String> suppressed,
            List<String> closed,
            List<String> firstKeyJoined,
            List<String> othersJoined) {
        List<String> counts = IntStream.rangeClosed(1, eventsPerKey)
                .mapToObj(Integer::toString)
                .toList();
        var results = new TreeMap<String, List<String>>();
        for (int key = 0; key < KEYS; key++) {
            results.put("count/k" + key, counts);
            results.put("unlogged/k" + key, counts);
            results.put("suppressed/k" + key, suppressed);
            results.put("closed/g" + key / 2, closed);
            results.put("joined/k" + key, key == 0 ? firstKeyJoined : othersJoined);
        }
        results.values().removeIf(List::isEmpty);
        return results;
    }

    private static List<Input> events(int second) {
        return IntStream.range(0, KEYS)
                .mapToObj(key -> new Input(EVENTS, key % 2, second, "k" + key, "g" + key / 2))
                .toList();
    }

    private static List<Input> questions(int second) {
        return IntStream.range(0, KEYS)
                .mapToObj(key -> new Input(QUESTIONS, key % 2, second, "k" + key, "q" + second))
                .toList();
    }

    @SafeVarargs
    private static List<Input> inOrder(List<Input>... parts) {
        var all = new ArrayList<Input>();
        for (List<Input> part : parts) {
            all.addAll(part);
        }
        return all;
    }
}

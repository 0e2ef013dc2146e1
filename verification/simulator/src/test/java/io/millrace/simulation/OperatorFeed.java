package io.millrace.simulation;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.simulation.Subject.Outcome;
import io.millrace.simulation.cluster.Timeline;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;

/**
 * Sends an {@link OperatorScript} its input, in the order of time, and demands its results. Each comes once under
 * exactly-once. By default it may be repeated, but counts once in a window. Otherwise nothing may be lost.
 */
final class OperatorFeed implements Feed {
    private static final int STORM_MS = 3_000;
    private static final int RECORDS = 40;
    private static final String KEYS = "abcdef";

    /** The first leaves some timers and rows alive. The others close all windows. */
    private static final List<Long> WAVES_MS = List.of(300L, 10_000L, 10_000L, 10_000L);

    /** Longer than any call, timer or age by the wall clock. */
    private static final int LINGER_MS = 2_000;

    private final World world;
    private final Timeline time;
    private final OperatorScript script;
    private final Subject subject;
    private final List<Event> sent = new ArrayList<>();
    private long eventTimeMs = Timeline.START_MS - Duration.ofHours(1).toMillis();
    private long reachedMs = -1;
    private int closers;

    OperatorFeed(World world, OperatorScript script) {
        this.world = world;
        this.time = world.time;
        this.script = script;
        this.subject = script.subject();
    }

    @Override
    public int begin() {
        world.cluster.createTopic(OperatorScript.WINDOWS, world.setup.partitions(), Map.of());
        world.count(subject.getClass().getSimpleName());
        world.count(script.below());
        world.slowSomePartitions();
        subject.begin(world);
        int backlog = time.oneOf(List.of(0, RECORDS / 2, RECORDS));
        // Some keys end early, so that partitions fall silent.
        int lastKeys = time.between(1, KEYS.length());
        for (int i = 0; i < RECORDS; i++) {
            time.after(i < backlog ? 0 : time.between(0, STORM_MS - 1), () -> {
                int keys = sent.size() < RECORDS / 2 ? KEYS.length() : lastKeys;
                eventTimeMs += time.between(1, 300);
                String key = Character.toString(KEYS.charAt(time.between(0, keys - 1)));
                sent.add(send(key, (time.oneIn(5) ? "x" : "v") + (sent.size() + 1)));
            });
        }
        return STORM_MS;
    }

    @Override
    public void end(Calm calm) {
        calm.await(this::outstanding);
        time.runFor(time.oneOf(List.of(0, 2 * LINGER_MS)));
        for (long waveMs : WAVES_MS) {
            eventTimeMs += waveMs;
            reachedMs = eventTimeMs;
            // Capital letters only move time, and their results are ignored.
            KEYS.chars().forEach(letter -> send(Character.toString(Character.toUpperCase(letter)) + ++closers, "v0"));
            calm.await(this::outstanding);
        }
        time.runFor(LINGER_MS);
        calm.await(() -> outstanding().or(this::outstandingWindows));
    }

    private Event send(String key, String value) {
        TopicPartition partition = new TopicPartition(Workload.LEFT, Event.partitionOf(key, world.setup.partitions()));
        long offset = world.cluster
                .log(partition)
                .append(new ProducerRecord<>(
                        partition.topic(),
                        partition.partition(),
                        eventTimeMs,
                        key.getBytes(UTF_8),
                        value.getBytes(UTF_8)));
        time.note("input", "%s at %d: %s=%s, time %d", partition, offset, key, value, eventTimeMs);
        return new Event(key, value, eventTimeMs, partition.partition());
    }

    static boolean isCloser(String key) {
        return Character.isUpperCase(key.charAt(0));
    }

    private List<Event> committed(String topic) {
        return world.oracle.committed(topic).stream()
                .filter(event -> !isCloser(event.key()))
                .toList();
    }

    /** Fails the run on a wrong result, and else says which is still to come. */
    private Optional<String> outstanding() {
        // Without transactions nothing can stop the rows that a frozen producer already has.
        if (world.oracle.stateWasOverwritten()) {
            return Optional.empty();
        }
        List<Event> results = committed(Workload.OUT);
        List<Outcome> lacking = take(subject.owed(sent, reachedMs), new ArrayList<>(results));
        List<Outcome> possible = new ArrayList<>(subject.owed(sent, Long.MAX_VALUE));
        possible.addAll(subject.allowed(sent));
        List<Event> surplus = new ArrayList<>(results);
        take(possible, surplus);
        if (!surplus.isEmpty() && world.setup.hasExactState()) {
            world.fail("wrong results: the output must not have " + surplus);
        }
        return lacking.isEmpty()
                ? subject.outstanding(sent, reachedMs, results)
                : Optional.of("missing results: the output lacks " + lacking);
    }

    /** Removes what these account for, and returns those that found nothing. */
    private List<Outcome> take(List<Outcome> outcomes, List<Event> events) {
        List<Outcome> lacking = new ArrayList<>();
        for (Outcome outcome : outcomes) {
            events.stream().filter(outcome::is).findFirst().ifPresentOrElse(events::remove, () -> lacking.add(outcome));
        }
        if (!world.setup.exactlyOnce()) {
            events.removeIf(event -> outcomes.stream().anyMatch(outcome -> outcome.is(event)));
        }
        return lacking;
    }

    private Optional<String> outstandingWindows() {
        if (script.below() == OperatorScript.Below.NO_WINDOW || world.oracle.stateWasOverwritten()) {
            return Optional.empty();
        }
        List<Event> collected = collected();
        List<Outcome> owed = world.setup.exactlyOnce()
                ? committed(Workload.OUT).stream().map(Outcome::of).toList()
                : subject.owed(sent, reachedMs);
        List<Outcome> lacking = new ArrayList<>();
        for (Outcome outcome : owed) {
            long ms = outcome.timestampMs();
            Outcome inWindow = new Outcome(
                    outcome.key(), outcome.value(), ms == Subject.ANY_TIME ? ms : ms - ms % OperatorScript.WINDOW_MS);
            collected.stream()
                    .filter(inWindow::is)
                    .findFirst()
                    .ifPresentOrElse(collected::remove, () -> lacking.add(outcome));
        }
        if (!world.setup.exactlyOnce()) {
            subject.allowed(sent)
                    .forEach(
                            outcome -> collected.removeIf(event -> event.value().equals(outcome.value())));
        }
        if (!collected.isEmpty() && world.setup.hasExactState()) {
            world.fail("wrong results: windows must not have " + collected);
        }
        return lacking.isEmpty() ? Optional.empty() : Optional.of("missing results: windows lack " + lacking);
    }

    /** The items of each window's last result, with its start for a timestamp. Without exact state, those of any result. */
    private List<Event> collected() {
        List<Event> results = committed(OperatorScript.WINDOWS);
        Map<String, Event> last = new LinkedHashMap<>();
        results.forEach(event -> last.put(event.key(), event));
        List<Event> items = new ArrayList<>();
        for (Event window : world.setup.hasExactState() ? last.values() : results) {
            String[] key = window.key().split("@", -1);
            for (String item : window.value().split(" ", -1)) {
                items.add(new Event(key[0], item, Long.parseLong(key[1]), window.partition()));
            }
        }
        return items;
    }
}

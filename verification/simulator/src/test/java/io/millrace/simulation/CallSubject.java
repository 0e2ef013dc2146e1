package io.millrace.simulation;

import io.millrace.api.Async;
import io.millrace.api.AsyncOptions;
import io.millrace.api.Distinct;
import io.millrace.simulation.cluster.Timeline;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.errors.LogAndContinueProcessingExceptionHandler;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.Named;
import org.apache.kafka.streams.processor.api.Processor;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;

/** Asynchronous calls to a {@link Service}. Each record has one effect: its result, or a dead letter. */
final class CallSubject implements Subject {
    static final String DEAD_LETTER = "dead letters";

    private static final String DEAD = "dead";
    private static final int RETRIES = 2;

    enum Shape {
        /** Is retried until it succeeds. */
        PATIENT,
        /** Has few retries, and the service refuses all deletions. */
        GIVING_UP,
        /** Two equal copies of each record pass two calls in a row. */
        CHAINED,
        /** Two copies pass a call, and then one is removed as a duplicate. */
        THEN_DISTINCT
    }

    private final Shape shape;
    private final int maxInFlight;
    private final boolean hop;
    private final Map<String, Service.Owner> owners = new HashMap<>();
    private final List<Service> services = new ArrayList<>();
    private World world;

    private CallSubject(Shape shape, int maxInFlight, boolean hop) {
        this.shape = shape;
        this.maxInFlight = maxInFlight;
        this.hop = hop;
    }

    static CallSubject draw(Timeline dice, boolean hop) {
        return new CallSubject(dice.oneOf(List.of(Shape.values())), dice.oneOf(List.of(1, 2, 4, 100)), hop);
    }

    @Override
    public Map<String, Object> settings() {
        return shape == Shape.GIVING_UP
                ? Map.of(
                        "processing.exception.handler",
                        LogAndContinueProcessingExceptionHandler.class,
                        "errors.dead.letter.queue.topic.name",
                        DEAD)
                : Map.of();
    }

    private int copies() {
        return shape == Shape.CHAINED || shape == Shape.THEN_DISTINCT ? 2 : 1;
    }

    @Override
    public KStream<String, String> addBelow(KStream<String, String> input) {
        input.process(Watcher::new);
        KStream<String, String> answers = call(input.flatMapValues(value -> Collections.nCopies(copies(), value)), 0);
        KStream<String, String> results = (shape == Shape.CHAINED ? call(answers, 1) : answers)
                .mapValues(CallSubject::unmarked)
                .peek(this::checkOrder);
        return shape == Shape.THEN_DISTINCT
                ? Distinct.by(results, (key, value) -> value, Serdes.String(), Duration.ofSeconds(1), Named.as("once"))
                : results;
    }

    private KStream<String, String> call(KStream<String, String> stream, int service) {
        return Async.mapValues(
                stream,
                (key, value, token) -> services.get(service)
                        .call(
                                ownerOf(key),
                                key,
                                unmarked(value),
                                token,
                                shape == Shape.GIVING_UP && Subject.deletes(value)),
                AsyncOptions.<String, String>maxInFlight(maxInFlight)
                        .withTimeout(Duration.ofMillis(Service.TIMEOUT_MS))
                        .withRetries(shape == Shape.GIVING_UP ? RETRIES : Integer.MAX_VALUE)
                        .withBackoff(Duration.ofMillis(20), Duration.ofMillis(200)),
                Named.as("call" + service));
    }

    private static String unmarked(String answer) {
        return answer.split("#", -1)[0];
    }

    private Service.Owner ownerOf(String key) {
        return owners.get(world.currentThread + OperatorScript.partitionOf(key, hop, world.setup.partitions()));
    }

    /** Stands beside the calls, and shows when their task starts and closes. */
    private final class Watcher implements Processor<String, String, Void, Void> {
        private Service.Owner owner;

        @Override
        public void init(ProcessorContext<Void, Void> context) {
            owner = new Service.Owner(world.currentThread.split("-", -1)[0], context::currentSystemTimeMs);
            owners.put(world.currentThread + context.taskId().partition(), owner);
        }

        @Override
        public void process(Record<String, String> record) {}

        @Override
        public void close() {
            owner.closed = true;
        }
    }

    private void checkOrder(String key, String value) {
        Integer before = ownerOf(key).lastResults.put(key, Subject.numberOf(value));
        if (before != null && before > Subject.numberOf(value) && world.setup.hasExactState()) {
            world.fail("wrong order: %s=%s follows number %d".formatted(key, value, before));
        }
    }

    @Override
    public void begin(World running) {
        world = running;
        world.count(shape);
        world.cluster.createTopic(DEAD, 1, Map.of());
        for (int i = 0; i < 2; i++) {
            services.add(new Service(world, maxInFlight, copies(), !hop || world.setup.hasExactState()));
        }
    }

    private boolean isDead(Event event) {
        return world.oracle.committed(DEAD).stream()
                .anyMatch(letter ->
                        letter.key().equals(event.key()) && letter.value().equals(event.value()));
    }

    @Override
    public List<Outcome> owed(List<Event> sent, long reachedMs) {
        return sent.stream()
                .filter(event -> !isDead(event))
                .flatMap(event -> Collections.nCopies(shape == Shape.CHAINED ? 2 : 1, Outcome.of(event)).stream())
                .toList();
    }

    /** A dead letter that went out ahead of its commit says nothing of the repeat. */
    @Override
    public List<Outcome> allowed(List<Event> sent) {
        return world.setup.exactlyOnce()
                ? List.of()
                : sent.stream().filter(this::isDead).map(Outcome::of).toList();
    }

    @Override
    public Optional<String> outstanding(List<Event> sent, long reachedMs, List<Event> results) {
        List<Event> letters = world.oracle.committed(DEAD);
        if (!letters.isEmpty() && reachedMs < 0) {
            world.count(DEAD_LETTER);
        }
        for (Event letter : letters) {
            if (services.get(0).attemptsFor(letter.key(), letter.value()) <= RETRIES) {
                world.fail("wrong results: %s is a dead letter before its last retry".formatted(letter));
            }
        }
        if (world.setup.exactlyOnce()) {
            if (letters.stream()
                            .map(letter -> letter.key() + letter.value())
                            .distinct()
                            .count()
                    < letters.size()) {
                world.fail("wrong results: a dead letter is repeated in " + letters);
            }
            Map<String, Integer> last = new HashMap<>();
            for (Event result : results) {
                int number = Subject.numberOf(result.value());
                if (last.merge(result.key(), number, Math::max) > number) {
                    world.fail("wrong order: %s follows a later result".formatted(result));
                }
            }
        }
        return services.stream()
                .flatMap(service -> service.sharedToken().stream())
                .findFirst();
    }

    @Override
    public String toString() {
        return "calls %s, %d in flight".formatted(shape, maxInFlight);
    }
}

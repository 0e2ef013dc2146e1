package io.millrace.api;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.errors.LogAndContinueProcessingExceptionHandler;
import org.apache.kafka.streams.kstream.Named;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TimersTest {
    private final StreamsBuilder builder = new StreamsBuilder();

    /** Obeys values of the forms {@code set NAME TIME}, {@code wall NAME TIME} and {@code cancel NAME}, with semicolons between. */
    private static final class Obedient implements TimerProcessor<String, String, String, String> {
        private ProcessorContext<String, String> context;
        private Timers<String> timers;

        @Override
        public void init(ProcessorContext<String, String> given, Timers<String> own) {
            context = given;
            timers = own;
        }

        @Override
        public void process(Record<String, String> record) {
            for (String command : record.value().split(";", -1)) {
                String[] words = command.split(" ", -1);
                switch (words[0]) {
                    case "set" -> timers.set(record.key(), words[1], Instant.ofEpochMilli(Long.parseLong(words[2])));
                    case "wall" ->
                        timers.setWallClock(
                                record.key(), words[1], Instant.ofEpochMilli(Rig.WALL_MS + Long.parseLong(words[2])));
                    case "cancel" -> timers.cancel(record.key(), words[1]);
                    default -> context.forward(record);
                }
            }
        }

        @Override
        public void onTimer(Timer<String> timer) {
            if (timer.name().equals("throws")) {
                throw new IllegalStateException("broken");
            }
            if (timer.name().equals("again")) {
                timers.setWallClock(timer.key(), timer.name(), timer.time().plusMillis(10));
            }
            context.forward(new Record<>(timer.key(), timer.name(), timer.timestamp()));
        }
    }

    private Rig rig(boolean restarts, Object... settings) {
        builder.stream("in", Rig.STRINGS)
                .process(Timers.processor(Obedient::new), Named.as("p"))
                .to("out", Rig.TEXT);
        return new Rig(builder, restarts, settings);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void firesInOrderBeforeTheRecordThatMakesThemDue(boolean restarts) {
        try (Rig rig = rig(restarts)) {
            rig.pipe("a", "set x 30;set y 20;set z 25", 0);
            rig.pipe("b", "set x 10;set y 90", 1);
            rig.pipe("a", "cancel z", 2);
            rig.pipe("b", "set x 40;set y 15", 3);
            rig.pipe("c", "echo", 39);
            assertThat(rig.out()).containsExactly("b=y@15", "a=y@20", "a=x@30", "c=echo@39");
            rig.pipe("b", "cancel x;set past 7", 100);
            assertThat(rig.out()).containsExactly("b=x@40", "b=past@7");
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aTimerCanChangeItsClock(boolean restarts) {
        try (Rig rig = rig(restarts)) {
            rig.pipe("a", "set x 30;wall y 5", 0);
            rig.pipe("a", "wall x 50;set y 35;wall again 20", 1);
            rig.pipe("a", "echo", 40);
            assertThat(rig.out()).containsExactly("a=y@35", "a=echo@40");
            rig.advance(45);
            assertThat(rig.out()).containsExactly("a=again@40", "a=again@40", "a=again@40");
            rig.advance(5);
            assertThat(rig.out()).containsExactlyInAnyOrder("a=again@40", "a=x@40");
        }
    }

    @Test
    void aCallbackThatThrowsCostsNoOtherTimer() {
        try (Rig rig = rig(false, "processing.exception.handler", LogAndContinueProcessingExceptionHandler.class)) {
            rig.pipe("a", "set throws 1;set x 2", 0);
            rig.pipe("a", "echo", 9);
            assertThat(rig.out()).containsExactly("a=x@2", "a=echo@9");
            assertThat(rig.metric("timers-fired-total")).isEqualTo(2);
        }
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3})
    void manyAtRandomTimesFireAsAPlainMapSays(long seed) {
        Random random = new Random(seed);
        int horizonMs = seed == 1 ? 5 : 1_000_000;
        Map<String, Long> model = new HashMap<>();
        try (Rig rig = rig(seed == 3, "millrace.state.heap.bytes", 2 << 20)) {
            for (int round = 1; round <= 12; round++) {
                long nowMs = round < 12 ? round * (horizonMs / 100L) : 2L * horizonMs;
                List<String> due = new ArrayList<>();
                model.forEach((name, timeMs) -> {
                    if (timeMs <= nowMs) {
                        due.add("k=" + name + "@" + timeMs);
                    }
                });
                model.values().removeIf(timeMs -> timeMs <= nowMs);
                List<String> commands = new ArrayList<>();
                for (int i = 0; i < 5_000; i++) {
                    String name = "timer-with-a-long-name-" + random.nextInt(40_000);
                    if (random.nextInt(5) == 0) {
                        model.remove(name);
                        commands.add("cancel " + name);
                    } else {
                        model.put(name, nowMs + 1 + random.nextInt(horizonMs));
                        commands.add("set " + name + " " + model.get(name));
                    }
                }
                rig.pipe("k", String.join(";", commands), nowMs);
                List<String> fired = rig.out();
                assertThat(fired.stream()
                                .map(result -> Long.valueOf(result.substring(result.indexOf('@') + 1)))
                                .toList())
                        .isSorted();
                assertThat(fired.stream().sorted().toList())
                        .isEqualTo(due.stream().sorted().toList());
            }
        }
    }

    @Test
    void cancelledTimersOfTheFarFutureDoNotPileUp() {
        try (Rig rig = rig(false)) {
            rig.pipe("k", "set kept 1000000000", 0);
            for (int round = 0; round < 100; round++) {
                int first = round * 1_000;
                rig.pipe(
                        "k",
                        IntStream.range(first, first + 1_000)
                                .mapToObj(i -> "set t%d %d;cancel t%d".formatted(i, 900_000_000 + i, i))
                                .collect(Collectors.joining(";")),
                        0);
            }
            // All of them would take 2 MB.
            assertThat(rig.bytesIn("p-schedule")).isLessThan(200_000);
            rig.pipe("k", "cancel none", 1_000_000_000);
            assertThat(rig.out()).containsExactly("k=kept@1000000000");
        }
    }

    @Test
    void timersThatAreCancelledAndSetAgainDoNotPileUp() {
        try (Rig rig = rig(false)) {
            for (int round = 0; round < 40; round++) {
                int timeMs = 900_000_000 + round;
                rig.pipe(
                        "k",
                        IntStream.range(0, 3_000)
                                .mapToObj(i -> "cancel t%d;set t%d %d".formatted(i, i, timeMs))
                                .collect(Collectors.joining(";")),
                        0);
            }
            // One entry for each would take 57 kB.
            assertThat(rig.bytesIn("p-schedule")).isLessThan(250_000);
            rig.pipe("k", "cancel none", 1_000_000_000);
            assertThat(rig.out()).hasSize(3_000).allMatch(result -> result.endsWith("@900000039"));
        }
    }

    @Test
    void worksInTheProcessorApi() {
        Topology topology = new Topology()
                .addSource("source", new StringDeserializer(), new StringDeserializer(), "in")
                .addProcessor("p", Timers.processor(Obedient::new, Serdes.String()), "source")
                .addSink("sink", "out", new StringSerializer(), new StringSerializer(), "p");
        try (Rig rig = new Rig(topology, false)) {
            rig.pipe("a", "set x 5", 0);
            rig.pipe("a", "cancel x", 5);
            assertThat(topology.describe().toString()).contains("Processor: p-timers", "p-schedule");
            assertThat(rig.out()).containsExactly("a=x@5");
        }
    }
}

package io.millrace.trigger;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.function.Function;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.TopologyTestDriver;
import org.apache.kafka.streams.kstream.EmitStrategy;
import org.apache.kafka.streams.kstream.KGroupedStream;
import org.apache.kafka.streams.kstream.KTable;
import org.apache.kafka.streams.kstream.Named;
import org.apache.kafka.streams.kstream.SessionWindows;
import org.apache.kafka.streams.kstream.SlidingWindows;
import org.apache.kafka.streams.kstream.TimeWindows;
import org.apache.kafka.streams.kstream.Windowed;
import org.junit.jupiter.api.Test;

class TriggersTest {
    private static final TimeWindows TENS = TimeWindows.ofSizeAndGrace(ofMillis(10), ofMillis(2));
    private static final SessionWindows SESSIONS = SessionWindows.ofInactivityGapWithNoGrace(ofMillis(10));

    private final List<String> shown = new ArrayList<>();

    private interface Counts extends Function<KGroupedStream<String, String>, KTable<Windowed<String>, Long>> {}

    /** Plays steps such as {@code a@5}, and {@code tick} for an interval. The results must not depend on the settings. */
    private static List<String> results(Counts counts, String steps) {
        List<String> results = play(counts, steps, Map.of());
        for (Map<String, String> settings : List.of(
                Map.of("statestore.cache.max.bytes", "0", "dsl.store.format", "HEADERS"),
                Map.of("millrace.test.restart.after.each.record", "true"),
                Map.of("millrace.state.heap.bytes", "1"))) {
            assertThat(play(counts, steps, settings)).as("with %s", settings).isEqualTo(results);
        }
        return results;
    }

    private static List<String> play(Counts counts, String steps, Map<String, String> settings) {
        List<String> results = new ArrayList<>();
        StreamsBuilder builder = new StreamsBuilder();
        Triggers.earlyThenFinal(
                        counts.apply(builder.<String, String>stream("in").groupByKey()), ofSeconds(1), Named.as("t"))
                .foreach((key, result) -> results.add("%s[%d,%d] %s"
                        .formatted(key.key(), key.window().start(), key.window().end(), text(result))));
        try (TopologyTestDriver driver = driver(builder, settings)) {
            var in = driver.createInputTopic("in", new StringSerializer(), new StringSerializer());
            for (String step : steps.split(" ", -1)) {
                if (step.equals("tick")) {
                    driver.advanceWallClockTime(ofSeconds(1));
                } else {
                    in.pipeInput(step.substring(0, 1), "v", Long.parseLong(step.substring(2)));
                }
            }
        }
        return results;
    }

    private static TopologyTestDriver driver(StreamsBuilder builder, Map<String, String> settings) {
        Properties properties = new Properties();
        properties.putAll(settings);
        properties.put("default.key.serde", Serdes.StringSerde.class);
        properties.put("default.value.serde", Serdes.StringSerde.class);
        return new TopologyTestDriver(builder.build(), properties);
    }

    private static String text(WindowResult<Long> result) {
        if (result instanceof WindowResult.Early<Long> early) {
            return "early " + early.value();
        }
        return result instanceof WindowResult.Final<Long> last ? "final " + last.value() : "retracted";
    }

    @Test
    void aWindowThatHasChangedGetsAnEarlyResultAndEachGetsOneFinal() {
        assertThat(results(in -> in.windowedBy(TENS).count(), "a@1 a@2 b@3 tick tick a@4 tick c@11 c@9 c@12 a@9 tick"))
                .containsExactly(
                        "a[0,10] early 2",
                        "b[0,10] early 1",
                        "a[0,10] early 3",
                        "a[0,10] final 3",
                        "b[0,10] final 1",
                        "c[0,10] final 1",
                        "c[10,20] early 2");
    }

    @Test
    void aSlidingWindowIsFinalOnlyWhenTimeHasPassedItsEnd() {
        assertThat(results(
                        in -> in.windowedBy(SlidingWindows.ofTimeDifferenceWithNoGrace(ofMillis(10)))
                                .count(),
                        "a@20 tick a@20 z@21"))
                .containsExactly("a[10,20] early 1", "a[10,20] final 2");
    }

    @Test
    void aMergedSessionIsRetractedOnlyIfItWasShown() {
        assertThat(results(in -> in.windowedBy(SESSIONS).count(), "a@0 tick a@5 a@3 tick a@4 z@15 a@15 z@26"))
                .containsExactly(
                        "a[0,0] early 1",
                        "a[0,0] retracted",
                        "a[0,5] early 3",
                        "a[0,5] retracted",
                        "a[0,15] final 5",
                        "z[15,15] final 1");
    }

    @Test
    void aFinalSessionIsNotMergedAgain() {
        assertThat(play(in -> in.windowedBy(SESSIONS).count(), "a@0 z@11 a@5 z@16", Map.of()))
                .containsExactly("a[0,0] final 1", "a[5,5] final 1");
    }

    @Test
    void theManualsExample() {
        StreamsBuilder builder = new StreamsBuilder();
        KTable<Windowed<String>, Long> counts = builder.<String, String>stream("clicks")
                .groupByKey()
                .windowedBy(TimeWindows.ofSizeWithNoGrace(Duration.ofHours(1)))
                .count();
        Triggers.earlyThenFinal(counts, Duration.ofSeconds(10), Named.as("hourly"))
                .foreach((window, result) -> {
                    if (result instanceof WindowResult.Early<Long> early) {
                        show(window.key() + " so far: " + early.value());
                    } else if (result instanceof WindowResult.Final<Long> last) {
                        show(window.key() + " in all: " + last.value());
                    }
                });

        try (TopologyTestDriver driver = driver(builder, Map.of())) {
            var clicks = driver.createInputTopic("clicks", new StringSerializer(), new StringSerializer());
            clicks.pipeInput("home", "x", 0L);
            driver.advanceWallClockTime(ofSeconds(10));
            clicks.pipeInput("home", "x", 1L);
            clicks.pipeInput("home", "x", 3_600_000L);
        }
        assertThat(shown).containsExactly("home so far: 1", "home in all: 2");
    }

    private void show(String line) {
        shown.add(line);
    }

    @Test
    void whatCanHaveNoEarlyResultsIsRefused() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> results(
                        in -> in.windowedBy(TENS)
                                .emitStrategy(EmitStrategy.onWindowClose())
                                .count(),
                        "tick"))
                .withMessageContaining("Remove its emitStrategy");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> results(in -> in.windowedBy(TENS).count().mapValues(count -> count), "tick"))
                .withMessageContaining("the very table");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Triggers.earlyThenFinal(new StreamsBuilder().table("in"), ofMillis(0), Named.as("t")))
                .withMessageContaining("at least 1 millisecond");
    }
}

package io.millrace.conformance.cases;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.kstream.EmitStrategy;
import org.apache.kafka.streams.kstream.Grouped;
import org.apache.kafka.streams.kstream.KGroupedStream;
import org.apache.kafka.streams.kstream.KTable;
import org.apache.kafka.streams.kstream.SessionWindows;
import org.apache.kafka.streams.kstream.Suppressed;
import org.apache.kafka.streams.kstream.TimeWindows;
import org.apache.kafka.streams.kstream.Windowed;
import org.junit.jupiter.api.Test;

/** Aggregations that have surprised users of Kafka Streams. */
class AggregationCasesTest extends CaseTest {
    @Test
    void filteredSumSendsOneTombstoneAndOnlyForARowThatItHadSent() {
        byKey().reduce(AggregationCasesTest::plus)
                .filter((key, sum) -> Integer.parseInt(sum) > 0)
                .toStream()
                .to("out");
        start(NO_CACHE);

        send("in", "k", "-5", 0);
        send("in", "k", "6", 1);
        send("in", "k", "-2", 2);
        send("in", "k", "-1", 3);

        assertThat(output()).containsExactly("k=1", "k=null");
    }

    @Test
    void updateWithinAGroupNeverShowsTheSumWithoutTheRow() {
        builder.<String, String>table("in")
                .groupBy((key, amount) -> KeyValue.pair("g", amount))
                .reduce(AggregationCasesTest::plus, (sum, amount) -> plus(sum, "-" + amount))
                .toStream()
                .to("out");
        start(NO_CACHE);

        send("in", "a", "1", 0);
        send("in", "a", "2", 1);

        assertThat(output()).containsExactly("g=1", "g=2");
    }

    @Test
    void recordOutOfOrderExtendsASessionThatIsStillOpen() {
        writeOut(byKey().windowedBy(SessionWindows.ofInactivityGapWithNoGrace(ofMillis(10)))
                .count());
        start(NO_CACHE);

        send("in", "a", "x", 0);
        send("in", "b", "x", 5);
        send("in", "a", "x", 3);

        assertThat(output()).containsExactly("a 0..0=1", "b 5..5=1", "a 0..0=null", "a 0..3=2");
    }

    @Test
    void closedWindowStaysClosedAcrossARestart() {
        writeOut(byKey().windowedBy(TimeWindows.ofSizeWithNoGrace(ofSeconds(10)))
                .count()
                .suppress(Suppressed.untilWindowCloses(Suppressed.BufferConfig.unbounded())));
        start(RESTARTING);

        send("in", "a", "x", 1_000);
        send("in", "a", "x", 15_000);
        send("in", "a", "late", 2_000);
        send("in", "a", "x", 26_000);

        assertThat(output()).containsExactly("a 0..10000=1", "a 10000..20000=1");
    }

    @Test
    void finalResultIsEmittedHoweverFarTimeJumps() {
        writeOut(byKey().windowedBy(TimeWindows.ofSizeWithNoGrace(ofMillis(10)))
                .emitStrategy(EmitStrategy.onWindowClose())
                .count());
        start();

        send("in", "a", "x", 1);
        send("in", "b", "x", 500_000);

        assertThat(output()).containsExactly("a 0..10=1");
    }

    private KGroupedStream<String, String> byKey() {
        return builder.<String, String>stream("in").groupByKey(Grouped.with(Serdes.String(), Serdes.String()));
    }

    private static void writeOut(KTable<Windowed<String>, Long> counts) {
        counts.toStream((key, count) -> key.key() + " " + key.window().start() + ".."
                        + key.window().end())
                .mapValues(count -> count == null ? null : count.toString())
                .to("out");
    }

    private static String plus(String first, String second) {
        return Integer.toString(Integer.parseInt(first) + Integer.parseInt(second));
    }
}

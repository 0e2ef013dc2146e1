package io.millrace.bench.nexmark;

import static io.millrace.bench.workload.Ports.TEXT;

import io.millrace.bench.data.Json;
import io.millrace.bench.data.Tally;
import io.millrace.bench.data.Wire;
import io.millrace.bench.workload.Ports;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.function.BinaryOperator;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.kstream.Grouped;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.KTable;
import org.apache.kafka.streams.kstream.TimeWindows;

/** Gives the auction with the most bids in each window of ten seconds, which starts every two. */
final class HotItems extends Query {
    private static final Duration ADVANCE = Duration.ofSeconds(2);

    record Score(long auction, long bids) {}

    private record Cell(long auction, long startMs) {}

    /** Counts only grow, so the best of all updates is the best of the final counts. */
    private static final BinaryOperator<Score> HOTTER =
            BinaryOperator.maxBy(Comparator.comparingLong(Score::bids).thenComparingLong(Score::auction));

    HotItems() {
        super("q5");
    }

    @Override
    void build(KStream<String, Activity> site, Ports ports) {
        Serde<Score> json = Ports.json(Score.class);
        KTable<Long, Score> hottest = bids(site)
                .groupByKey(Grouped.with(TEXT, BID))
                .windowedBy(TimeWindows.ofSizeWithNoGrace(WINDOW).advanceBy(ADVANCE))
                .count()
                .toStream()
                .map((cell, bids) -> KeyValue.pair(cell.window().start(), new Score(Long.parseLong(cell.key()), bids)))
                .groupByKey(Grouped.with(Serdes.Long(), json))
                .reduce(HOTTER::apply);
        ports.output(hottest.toStream(), Serdes.Long(), json);
    }

    @Override
    void expect(Generator site, Tally result) {
        var counts = new HashMap<Cell, Long>();
        site.bids().forEach(bid -> {
            long lastStartMs = bid.timeMs() - bid.timeMs() % ADVANCE.toMillis();
            for (long startMs = lastStartMs;
                    startMs + WINDOW.toMillis() > bid.timeMs();
                    startMs -= ADVANCE.toMillis()) {
                counts.merge(new Cell(bid.auction(), startMs), 1L, Long::sum);
            }
        });
        var hottest = new HashMap<Long, Score>();
        counts.forEach((cell, bids) -> hottest.merge(cell.startMs(), new Score(cell.auction(), bids), HOTTER));
        hottest.forEach((startMs, score) -> result.add(Wire.number(startMs), Json.write(score)));
    }
}

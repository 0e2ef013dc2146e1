package io.millrace.bench.nexmark;

import static io.millrace.bench.workload.Ports.LONG_GRACE;
import static io.millrace.bench.workload.Ports.TEXT;

import io.millrace.bench.data.Tally;
import io.millrace.bench.data.Wire;
import io.millrace.bench.workload.Ports;
import java.time.Duration;
import java.util.HashMap;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.kstream.Grouped;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.SessionWindows;
import org.apache.kafka.streams.kstream.WindowedSerdes;

/** Counts each bidder's bids in sessions that end after ten quiet seconds. */
final class BidderSessions extends Query {
    private static final Duration GAP = Duration.ofSeconds(10);

    private record Visit(long startMs, long endMs, long bids) {}

    BidderSessions() {
        super("q11");
    }

    @Override
    void build(KStream<String, Activity> site, Ports ports) {
        var sessions = bids(site)
                .groupBy((auction, bid) -> Long.toString(bid.bidder()), Grouped.with(TEXT, BID))
                .windowedBy(SessionWindows.ofInactivityGapAndGrace(GAP, LONG_GRACE))
                .count();
        ports.output(sessions.toStream(), WindowedSerdes.sessionWindowedSerdeFrom(String.class), Serdes.Long());
    }

    @Override
    void expect(Generator site, Tally result) {
        var open = new HashMap<Long, Visit>();
        site.bids().forEach(bid -> {
            var visit = new Visit(bid.timeMs(), bid.timeMs(), 1);
            Visit last = open.get(bid.bidder());
            if (last != null && bid.timeMs() - last.endMs() <= GAP.toMillis()) {
                visit = new Visit(last.startMs(), bid.timeMs(), last.bids() + 1);
            } else if (last != null) {
                add(bid.bidder(), last, result);
            }
            open.put(bid.bidder(), visit);
        });
        open.forEach((bidder, visit) -> add(bidder, visit, result));
    }

    private static void add(long bidder, Visit visit, Tally result) {
        result.add(Wire.session(Long.toString(bidder), visit.startMs(), visit.endMs()), Wire.number(visit.bids()));
    }
}

package io.millrace.bench.flink;

import static io.millrace.bench.workload.StreamJoin.WITHIN_MS;

import io.millrace.bench.data.Wire;
import io.millrace.bench.workload.Joins;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.streaming.api.functions.KeyedProcessFunction;
import org.apache.flink.util.Collector;

/**
 * The join of {@code stream-join}, which looks only into the three seconds that can hold a match. Flink's own interval
 * join goes through all that a key has buffered, which is much when partitions drift apart on a backlog.
 */
final class Joiner extends KeyedProcessFunction<String, Row, Tuple2<byte[], byte[]>> {
    private static final long serialVersionUID = 1;

    /** Times and values, by {@link #slot}. */
    @SuppressWarnings("NullAway.Init") // Set in open.
    private transient MapState<Long, List<Tuple2<Long, String>>> slots;

    @Override
    public void open(OpenContext context) {
        slots = getRuntimeContext()
                .getMapState(new MapStateDescriptor<Long, List<Tuple2<Long, String>>>(
                        "slots", Types.LONG, Types.LIST(Types.TUPLE(Types.LONG, Types.STRING))));
    }

    @Override
    public void processElement(Row row, Context context, Collector<Tuple2<byte[], byte[]>> results) throws Exception {
        long period = row.timestampMs() / WITHIN_MS;
        for (long near = period - 1; near <= period + 1; near++) {
            List<Tuple2<Long, String>> others = slots.get(slot(near, !row.right()));
            if (others != null) {
                others.forEach(other -> join(row, other.f0, other.f1, results));
            }
        }
        long slot = slot(period, row.right());
        List<Tuple2<Long, String>> own = slots.get(slot);
        if (own == null) {
            own = new ArrayList<>(1);
            // Then no record can come that matches one of this period. The timer's last bit is the side.
            context.timerService().registerEventTimeTimer((period + 2) * WITHIN_MS + (row.right() ? 1 : 0));
        }
        own.add(Tuple2.of(row.timestampMs(), row.value()));
        slots.put(slot, own);
    }

    @Override
    public void onTimer(long timeMs, OnTimerContext context, Collector<Tuple2<byte[], byte[]>> results)
            throws Exception {
        slots.remove(slot(timeMs / WITHIN_MS - 2, timeMs % WITHIN_MS == 1));
    }

    private static void join(Row row, long otherMs, String other, Collector<Tuple2<byte[], byte[]>> results) {
        if (Math.abs(otherMs - row.timestampMs()) <= WITHIN_MS) {
            String joined = row.right() ? Joins.combine(other, row.value()) : Joins.combine(row.value(), other);
            results.collect(Tuple2.of(Wire.text(row.key()), Wire.text(joined)));
        }
    }

    private static long slot(long period, boolean right) {
        return 2 * period + (right ? 1 : 0);
    }
}

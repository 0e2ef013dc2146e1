package io.millrace.bench.flink;

import io.millrace.bench.data.Wire;
import java.io.IOException;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.streaming.api.functions.KeyedProcessFunction;
import org.apache.flink.util.Collector;

/** Counts per key. Like a cached table, it gives a changed count once per commit interval, and when the input ends. */
final class Counter extends KeyedProcessFunction<String, Row, Tuple2<byte[], byte[]>> {
    private static final long serialVersionUID = 1;

    /** The count, and whether it has changed since it was last given. */
    @SuppressWarnings("NullAway.Init") // Set in open.
    private transient ValueState<Tuple2<Long, Boolean>> state;

    @Override
    public void open(OpenContext context) {
        state = getRuntimeContext()
                .getState(new ValueStateDescriptor<Tuple2<Long, Boolean>>("count", Types.TUPLE(Types.LONG, Types.BOOLEAN)));
    }

    @Override
    public void processElement(Row row, Context context, Collector<Tuple2<byte[], byte[]>> results) throws IOException {
        Tuple2<Long, Boolean> before = state.value();
        var timers = context.timerService();
        if (before == null) {
            timers.registerEventTimeTimer(Long.MAX_VALUE);
        }
        if (before == null || !before.f1) {
            timers.registerProcessingTimeTimer(timers.currentProcessingTime() + Jobs.COMMIT_EVERY_MS);
        }
        state.update(Tuple2.of(before == null ? 1 : before.f0 + 1, true));
    }

    @Override
    public void onTimer(long timeMs, OnTimerContext context, Collector<Tuple2<byte[], byte[]>> results)
            throws IOException {
        Tuple2<Long, Boolean> count = state.value();
        if (count.f1) {
            results.collect(Tuple2.of(Wire.text(context.getCurrentKey()), Wire.number(count.f0)));
            state.update(Tuple2.of(count.f0, false));
        }
    }
}

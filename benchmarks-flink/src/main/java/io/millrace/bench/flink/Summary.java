package io.millrace.bench.flink;

import io.millrace.bench.data.Event;
import io.millrace.bench.data.Json;
import io.millrace.bench.data.Statistics;
import io.millrace.bench.data.Wire;
import org.apache.flink.api.common.functions.AggregateFunction;
import org.apache.flink.api.common.typeinfo.PrimitiveArrayTypeInfo;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.streaming.api.functions.windowing.WindowFunction;
import org.apache.flink.streaming.api.windowing.windows.TimeWindow;
import org.apache.flink.util.Collector;

/** The aggregate of {@code hopping}. Its state is the count, sum and maximum, and becomes JSON only as a result. */
final class Summary implements AggregateFunction<Row, long[], long[]> {
    static final TypeInformation<long[]> TOTALS = PrimitiveArrayTypeInfo.LONG_PRIMITIVE_ARRAY_TYPE_INFO;

    private static final long serialVersionUID = 1;

    @Override
    public long[] createAccumulator() {
        return new long[3];
    }

    @Override
    public long[] add(Row row, long[] totals) {
        int amount = Event.amountOf(row.value());
        totals[0]++;
        totals[1] += amount;
        totals[2] = Math.max(totals[2], amount);
        return totals;
    }

    @Override
    public long[] merge(long[] one, long[] other) {
        return new long[] {one[0] + other[0], one[1] + other[1], Math.max(one[2], other[2])};
    }

    @Override
    public long[] getResult(long[] totals) {
        return totals;
    }

    static final class AsJson implements WindowFunction<long[], Tuple2<byte[], byte[]>, String, TimeWindow> {
        private static final long serialVersionUID = 1;

        @Override
        public void apply(
                String key, TimeWindow window, Iterable<long[]> only, Collector<Tuple2<byte[], byte[]>> results) {
            long[] totals = only.iterator().next();
            results.collect(Tuple2.of(
                    Wire.window(key, window.getStart()), Json.write(new Statistics(totals[0], totals[1], totals[2]))));
        }
    }
}

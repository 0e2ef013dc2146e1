package io.millrace.bench.flink;

import io.millrace.bench.data.Wire;
import io.millrace.bench.operators.Service;
import java.util.List;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.streaming.api.functions.async.AsyncFunction;
import org.apache.flink.streaming.api.functions.async.ResultFuture;

/** Calls the service for each row. */
final class Caller implements AsyncFunction<Row, Tuple2<byte[], byte[]>> {
    private static final long serialVersionUID = 1;
    private static final Service SERVICE = new Service();

    @Override
    public void asyncInvoke(Row row, ResultFuture<Tuple2<byte[], byte[]>> result) {
        byte[] key = Wire.text(row.key());
        var unused = SERVICE.call(row.value())
                .thenAccept(answer -> result.complete(List.of(Tuple2.of(key, Wire.text(answer)))));
    }
}

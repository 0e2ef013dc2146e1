package io.millrace.bench.flink;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.bench.LargeBatches;
import io.millrace.bench.workload.Ports;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.connector.base.DeliveryGuarantee;
import org.apache.flink.connector.kafka.sink.KafkaRecordSerializationSchema;
import org.apache.flink.connector.kafka.sink.KafkaSink;
import org.apache.flink.connector.kafka.source.KafkaSource;
import org.apache.flink.connector.kafka.source.enumerator.initializer.OffsetsInitializer;
import org.apache.flink.connector.kafka.source.reader.deserializer.KafkaRecordDeserializationSchema;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.DataStreamUtils;
import org.apache.flink.streaming.api.datastream.KeyedStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.Collector;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;

/** Where a job reads and writes. */
record Connectors(StreamExecutionEnvironment environment, String bootstrapServers, String group) {
    /** A key and a value, as they go to the output topic. */
    static final TypeInformation<Tuple2<byte[], byte[]>> RESULT =
            Types.TUPLE(Types.PRIMITIVE_ARRAY(Types.BYTE), Types.PRIMITIVE_ARRAY(Types.BYTE));

    /** The topics are partitioned by key, so Flink is spared a shuffle, as the other engines are. */
    KeyedStream<Row, String> input(String... topics) {
        return DataStreamUtils.reinterpretAsKeyedStream(
                rows(WatermarkStrategy.forMonotonousTimestamps(), topics), Row::key, Types.STRING);
    }

    DataStream<Row> rows(WatermarkStrategy<Row> watermarks, String... topics) {
        var source = KafkaSource.<Row>builder()
                .setBootstrapServers(bootstrapServers)
                .setGroupId(group)
                .setTopics(topics)
                .setStartingOffsets(OffsetsInitializer.earliest())
                .setBounded(OffsetsInitializer.latest())
                .setDeserializer(new Rows());
        LargeBatches.CONSUMER.forEach(source::setProperty);
        return environment.fromSource(source.build(), watermarks, "input");
    }

    void output(DataStream<Tuple2<byte[], byte[]>> results) {
        KafkaRecordSerializationSchema<Tuple2<byte[], byte[]>> records =
                (result, context, timestampMs) -> new ProducerRecord<>(Ports.OUTPUT, result.f0, result.f1);
        var sink = KafkaSink.<Tuple2<byte[], byte[]>>builder()
                .setBootstrapServers(bootstrapServers)
                .setDeliveryGuarantee(DeliveryGuarantee.AT_LEAST_ONCE)
                .setRecordSerializer(records);
        LargeBatches.PRODUCER.forEach(sink::setProperty);
        results.sinkTo(sink.build());
    }

    private static final class Rows implements KafkaRecordDeserializationSchema<Row> {
        private static final long serialVersionUID = 1;

        @Override
        public void deserialize(ConsumerRecord<byte[], byte[]> record, Collector<Row> rows) {
            rows.collect(new Row(
                    record.topic().equals(Ports.RIGHT),
                    new String(record.key(), UTF_8),
                    new String(record.value(), UTF_8),
                    record.timestamp()));
        }

        @Override
        public TypeInformation<Row> getProducedType() {
            return Types.POJO(Row.class);
        }
    }
}

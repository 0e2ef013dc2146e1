package io.millrace.console;

import static io.millrace.console.Rig.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.Map;
import org.apache.avro.Schema;
import org.apache.avro.SchemaBuilder;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.generic.GenericRecordBuilder;
import org.apache.avro.message.BinaryMessageDecoder;
import org.apache.avro.message.BinaryMessageEncoder;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.state.KeyValueStore;
import org.junit.jupiter.api.Test;

/** A store whose keys and values are binary, and of a type that their serde does not declare. */
class AvroTest {
    private static final Schema ACCOUNT =
            SchemaBuilder.record("Account").fields().requiredString("owner").endRecord();
    private static final Schema BALANCE = SchemaBuilder.record("Balance")
            .fields()
            .requiredLong("cents")
            .optionalString("note")
            .endRecord();

    private static Serde<GenericRecord> serde(Schema schema) {
        var encoder = new BinaryMessageEncoder<GenericRecord>(GenericData.get(), schema);
        var decoder = new BinaryMessageDecoder<GenericRecord>(GenericData.get(), schema);
        return Serdes.serdeFrom(
                (topic, record) -> {
                    try {
                        ByteBuffer bytes = encoder.encode(record);
                        byte[] array = new byte[bytes.remaining()];
                        bytes.get(array);
                        return array;
                    } catch (IOException e) {
                        throw new UncheckedIOException(e);
                    }
                },
                (topic, bytes) -> {
                    try {
                        return decoder.decode(bytes);
                    } catch (IOException e) {
                        throw new UncheckedIOException(e);
                    }
                });
    }

    private static GenericRecord account(String owner) {
        return new GenericRecordBuilder(ACCOUNT).set("owner", owner).build();
    }

    @Test
    void recordsAreShownByTheirFieldsAndFoundByTheirBytes() {
        try (Rig rig = new Rig(2)) {
            StreamsBuilder builder = new StreamsBuilder();
            builder.<String, String>stream(rig.input)
                    .<GenericRecord, GenericRecord>map((owner, cents) -> KeyValue.pair(
                            account(owner),
                            new GenericRecordBuilder(BALANCE)
                                    .set("cents", Long.valueOf(cents))
                                    .build()))
                    .toTable(Materialized.<GenericRecord, GenericRecord, KeyValueStore<Bytes, byte[]>>as("balances")
                            .withKeySerde(serde(ACCOUNT))
                            .withValueSerde(serde(BALANCE)));
            KafkaStreams streams = rig.start(builder.build(), Map.of());
            rig.send("ada", "9007199254740993");
            eventually(() -> assertThat(Reply.get(streams, "/api/stores/balances/range")
                            .ok()
                            .get("entries"))
                    .hasSize(1));

            JsonNode entry =
                    Reply.get(streams, "/api/stores/balances/range").ok().at("/entries/0");
            assertThat(entry.get("key")).hasToString("{\"owner\":\"ada\"}");
            assertThat(entry.get("value")).hasToString("{\"cents\":9007199254740993,\"note\":null}");
            assertThat(Reply.get(
                                    streams,
                                    "/api/stores/balances/keys?encoding=base64&key="
                                            + entry.get("keyBytes").asText())
                            .ok()
                            .get("value"))
                    .isEqualTo(entry.get("value"));
            Reply.get(streams, "/api/stores/balances/keys/ada").isRefused(400, "bad-key", "encoding=base64");
            assertThat(Console.of(streams)
                            .<GenericRecord, GenericRecord>store("balances")
                            .get(account("ada"))
                            .value()
                            .map(balance -> balance.get("cents")))
                    .contains(9007199254740993L);
        }
    }
}

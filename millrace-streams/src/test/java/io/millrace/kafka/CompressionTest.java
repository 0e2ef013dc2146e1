package io.millrace.kafka;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.producer.MockProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.apache.kafka.common.errors.UnsupportedForMessageFormatException;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.streams.StreamsConfig;
import org.junit.jupiter.api.Test;

class CompressionTest {
    private static final WriteProfile USUAL = new WriteProfile(1 << 20, true, 4, Set.of());
    private static final String TYPE = "compression.type";

    private static StreamsConfig config(Map<String, Object> given) {
        Map<String, Object> all = new HashMap<>(Map.of("application.id", "app", "bootstrap.servers", "localhost:1"));
        all.putAll(given);
        return new StreamsConfig(all);
    }

    private static ClientTuning tuning(StreamsConfig config, boolean ownClients) {
        return new ClientTuning(config, 1L << 30, new InputBudget(1L << 30), ownClients);
    }

    private static boolean compresses(Map<String, Object> given, WriteProfile profile, boolean ownClients) {
        StreamsConfig config = config(given);
        return tuning(config, ownClients).compresses(config.getProducerConfigs("id"), profile);
    }

    @Test
    void internalTopicsAreCompressedUnlessThatCouldHurt() {
        assertThat(compresses(Map.of(), USUAL, true)).isTrue();
        assertThat(List.of(
                        compresses(Map.of(TYPE, "none"), USUAL, true),
                        compresses(Map.of("processing.guarantee", "exactly_once_v2"), USUAL, true),
                        compresses(Map.of("producer.batch.size", 900_000), USUAL, true),
                        compresses(Map.of("consumer.interceptor.classes", "a.B"), USUAL, true),
                        compresses(Map.of(), new WriteProfile(64 << 10, true, 4, Set.of()), true),
                        compresses(Map.of(), new WriteProfile(1 << 20, true, 600, Set.of()), true),
                        compresses(Map.of(), USUAL, false)))
                .containsOnly(false);
    }

    /** Notes the codec and the batch size of each producer that it creates. All of them refuse every batch. */
    private static TransactionalWriter writer(List<Object> codecs) {
        StreamsConfig config = config(Map.of());
        Map<String, Object> settings =
                tuning(config, true).transactionalProducer(config.getProducerConfigs("id"), USUAL);
        settings.put("transactional.id", "id");
        OpenClients open = new OpenClients(null, null);
        return new KafkaTransactionalWriter(
                settings,
                given -> {
                    codecs.add(given.get(TYPE) + " " + given.get("batch.size"));
                    var producer = new MockProducer<>(true, null, new ByteArraySerializer(), new ByteArraySerializer());
                    producer.sendException = new UnsupportedForMessageFormatException("");
                    return new KafkaWriter.Connection(producer, open.add("id", producer));
                },
                USUAL,
                null,
                true);
    }

    @Test
    void aLargeRecordIsNeverCompressed() {
        List<Object> codecs = new ArrayList<>();
        TransactionalWriter writer = writer(codecs);
        writer.expectRecordsOf(16 << 10);
        writer.open(10_000);
        assertThat(codecs).containsExactly("lz4 65536");
        for (int bytes : new int[] {17 << 10, 100, 1 << 20}) {
            writer.expectRecordsOf(bytes);
            writer.open(10_000);
            assertThat(codecs).containsExactly("lz4 65536", "none 262144");
        }
    }

    @Test
    void aClusterThatRefusesTheCodecGetsPlainBatches() {
        List<Object> codecs = new ArrayList<>();
        TransactionalWriter writer = writer(codecs);
        writer.open(10_000);
        RuntimeException refusal = catchThrowableOfType(
                RuntimeException.class, () -> writer.sendSealed(new ProducerRecord<>("log", new byte[1]), null));
        writer.abort();

        assertThat(writer.stopsCompressingAfter(new RecordTooLargeException())).isFalse();
        assertThat(writer.stopsCompressingAfter(refusal)).isTrue();
        assertThat(writer.stopsCompressingAfter(refusal)).isFalse();
        writer.open(10_000);
        assertThat(codecs).containsExactly("lz4 65536", "none 262144");
    }
}

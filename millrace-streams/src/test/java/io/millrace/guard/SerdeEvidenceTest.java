package io.millrace.guard;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.operator.Change;
import io.millrace.operator.ChangeSerde;
import java.io.IOException;
import java.net.ConnectException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.UUID;
import org.apache.kafka.common.errors.SerializationException;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.serialization.Deserializer;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.kstream.WindowedSerdes;
import org.junit.jupiter.api.Test;

class SerdeEvidenceTest {
    private record Wrapper<T>(Serde<T> inner) implements Deserializer<T> {
        @Override
        public T deserialize(String topic, byte[] bytes) {
            return inner.deserializer().deserialize(topic, bytes);
        }

        @Override
        public T deserialize(String topic, Headers headers, byte[] bytes) {
            return deserialize(topic, bytes);
        }
    }

    private static final class TypeInHeaders implements Deserializer<Object> {
        @Override
        public Object deserialize(String topic, byte[] bytes) {
            throw new SerializationException("No header names the type.");
        }

        @Override
        public Object deserialize(String topic, Headers headers, byte[] bytes) {
            return deserialize(topic, bytes);
        }
    }

    private static final class RestClientException extends IOException {
        private static final long serialVersionUID = 1L;
    }

    private static <T> Serde<T> wrapped(Serde<T> serde) {
        return Serdes.serdeFrom(serde.serializer(), new Wrapper<>(serde));
    }

    private static Deserializer<Object> throwing(RuntimeException failure) {
        return (topic, bytes) -> {
            throw failure;
        };
    }

    private static <T> boolean misreads(Serde<T> earlier, Deserializer<?> now, List<T> rows) {
        Encoding before = Encoding.of(earlier.deserializer());
        ReadingTrial trial = new ReadingTrial(now, before, true);
        rows.forEach(row ->
                trial.offer("log", new RecordHeaders(), earlier.serializer().serialize("log", row)));
        return Encoding.of(now).surelyMisreads(before) || trial.hasFailed();
    }

    private static <T> boolean misreads(Serde<T> earlier, Serde<?> now, List<T> rows) {
        return misreads(earlier, now.deserializer(), rows);
    }

    @Test
    void kafkasOwnTypesAreToldApartWithoutARow() {
        List<Serde<?>> types = List.of(
                Serdes.Boolean(),
                Serdes.Short(),
                Serdes.Integer(),
                Serdes.Long(),
                Serdes.Float(),
                Serdes.Double(),
                Serdes.String());
        for (Serde<?> earlier : types) {
            for (Serde<?> now : types) {
                assertThat(misreads(earlier, now, List.of())).isEqualTo(!earlier.equals(now));
            }
            assertThat(misreads(earlier, Serdes.ByteArray(), List.of())).isFalse();
            assertThat(misreads(Serdes.Bytes(), earlier, List.of())).isFalse();
        }
        assertThat(misreads(
                        WindowedSerdes.timeWindowedSerdeFrom(Integer.class, 1),
                        WindowedSerdes.timeWindowedSerdeFrom(Long.class, 1),
                        List.of()))
                .isTrue();
        assertThat(misreads(changes(Serdes.Long()), changes(Serdes.Double()), List.of()))
                .isTrue();
    }

    private static <T> Serde<Change<T>> changes(Serde<T> values) {
        return Serdes.serdeFrom(ChangeSerde.serializer(values), ChangeSerde.deserializer(values));
    }

    @Test
    void rowsShowWhatAWrapperHides() {
        Serde<Long> longs = wrapped(Serdes.Long());
        assertThat(Encoding.of(longs.deserializer()))
                .isNotEqualTo(Encoding.of(wrapped(Serdes.Double()).deserializer()));
        assertThat(misreads(longs, wrapped(Serdes.Double()), List.of(0L, 505L, -3L)))
                .isTrue();
        assertThat(misreads(wrapped(Serdes.Double()), longs, List.of(0.0, 5.5))).isTrue();
        assertThat(misreads(wrapped(Serdes.Integer()), longs, List.of(1))).isTrue();
        assertThat(misreads(wrapped(Serdes.Integer()), Serdes.Float(), List.of(1, -1)))
                .isTrue();
        assertThat(misreads(
                        Serdes.Integer(),
                        (topic, bytes) -> ByteBuffer.wrap(bytes).getLong(),
                        List.of(1)))
                .isTrue();
        assertThat(misreads(Serdes.String(), Serdes.UUID(), List.of("word"))).isTrue();
        assertThat(misreads(changes(longs), changes(Serdes.Double()), List.of(new Change<>(5L, 4L, true))))
                .isTrue();
    }

    @Test
    void aSerdeThatReadsTheRowsRightlyIsNoMisreading() {
        assertThat(misreads(Serdes.Long(), wrapped(Serdes.Long()), List.of(505L)))
                .isFalse();
        assertThat(misreads(wrapped(Serdes.Double()), Serdes.Double(), List.of(Double.MIN_VALUE)))
                .isFalse();
        assertThat(misreads(
                        Serdes.Long(), (topic, bytes) -> ByteBuffer.wrap(bytes).getLong() / 100.0, List.of(505L)))
                .isFalse();
        assertThat(misreads(Serdes.String(), Serdes.UUID(), List.of("stray", new UUID(1, 2).toString())))
                .isFalse();
        assertThat(misreads(
                        Serdes.String(),
                        (topic, bytes) -> Double.valueOf(new String(bytes, UTF_8)),
                        List.of("505", "NaN")))
                .isFalse();
    }

    @Test
    void anAverageThatHasDecayedIsNotTakenForAWholeNumber() {
        ReadingTrial trial = new ReadingTrial(Serdes.Double().deserializer(), Encoding.UNKNOWN, true);
        byte[] decayed = Serdes.Double().serializer().serialize("log", 5 * Double.MIN_VALUE);
        trial.offer("log", new RecordHeaders(), decayed);
        trial.offer("log", new RecordHeaders(), decayed);
        assertThat(trial.hasFailed()).isFalse();

        trial.offer("log", new RecordHeaders(), Serdes.Long().serializer().serialize("log", 505L));
        assertThat(trial.hasFailed()).isTrue();
    }

    @Test
    void aFailureThatIsNotAboutTheBytesIsNoEvidence() {
        for (RuntimeException failure : List.of(
                new SerializationException("The registry is away.", new ConnectException()),
                new SerializationException("The registry answered 500.", new RestClientException()),
                new UnsupportedOperationException("Keys are only written."),
                new IllegalStateException("Not configured yet."))) {
            assertThat(misreads(Serdes.String(), throwing(failure), List.of("row")))
                    .isFalse();
        }
        assertThat(misreads(wrapped(Serdes.String()), new TypeInHeaders(), List.of("row")))
                .isFalse();
    }
}

package io.millrace.console.query;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.console.http.Json;
import io.millrace.state.StoreCodec;
import io.millrace.state.StoreKind;
import io.millrace.state.typed.StoreFace;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.UUID;
import org.apache.kafka.common.serialization.Deserializer;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.kstream.Windowed;
import org.apache.kafka.streams.kstream.WindowedSerdes;
import org.apache.kafka.streams.kstream.internals.SessionWindow;
import org.apache.kafka.streams.kstream.internals.TimeWindow;
import org.junit.jupiter.api.Test;

class TextsTest {
    record Seat(int row, int number) {}

    record Payment(BigDecimal amount, Instant at) {}

    private static <K> Texts<K, String> keyedBy(Serde<K> serde) {
        return new Texts<>(
                "s", new StoreFace<>(StoreKind.KEY_VALUE, new StoreCodec<>("s", "t", serde, Serdes.String())));
    }

    private static <K> void assertReads(Serde<K> serde, String text, K key) {
        assertThat(keyedBy(serde).key(text))
                .as(text)
                .isEqualTo(serde.serializer().serialize("t", key));
    }

    private static void assertRefuses(Serde<?> serde, String text) {
        assertThatThrownBy(() -> keyedBy(serde).key(text))
                .isInstanceOfSatisfying(
                        QueryException.class, e -> assertThat(e.reason()).isEqualTo(QueryException.Reason.BAD_KEY));
    }

    private static <T> Serde<T> json(Class<T> type) {
        return Serdes.serdeFrom((topic, value) -> Json.write(value), (topic, bytes) -> Json.read(bytes, type));
    }

    @Test
    void theKeysOfKafkasSerdesAreReadAsTheyAreShown() {
        assertReads(Serdes.String(), "123", "123");
        assertReads(Serdes.String(), "", "");
        assertReads(Serdes.String(), "\"quoted\"", "\"quoted\"");
        assertReads(Serdes.Long(), "-9007199254740993", -9007199254740993L);
        assertReads(Serdes.Integer(), "1234", 1234);
        assertReads(Serdes.Double(), "1.50", 1.5);
        assertReads(Serdes.Boolean(), "true", true);
        assertReads(Serdes.UUID(), new UUID(1, 2).toString(), new UUID(1, 2));
        assertReads(Serdes.ByteArray(), "AQID", new byte[] {1, 2, 3});
        assertReads(Serdes.Bytes(), "AQID", Bytes.wrap(new byte[] {1, 2, 3}));
        assertReads(Serdes.ByteBuffer(), "AQID", ByteBuffer.wrap(new byte[] {1, 2, 3}));
    }

    @Test
    void aKeyIsWrittenByTheStoresOwnSerde() {
        assertReads(json(Seat.class), "{ \"number\": 2, \"row\": 1 }", new Seat(1, 2));
        assertReads(json(String.class), "abc", "abc");
        assertReads(json(String.class), "123", "123");
        Deserializer<Seat> declared = new Deserializer<>() {
            @Override
            public Seat deserialize(String topic, byte[] bytes) {
                return new Seat(bytes[0], bytes[1]);
            }
        };
        assertReads(
                Serdes.serdeFrom((topic, seat) -> new byte[] {(byte) seat.row(), (byte) seat.number()}, declared),
                "{\"row\":1,\"number\":2}",
                new Seat(1, 2));
        // Eight characters would also pass for the bytes of another number.
        Serde<Long> undeclared = Serdes.serdeFrom(
                (topic, key) -> ByteBuffer.allocate(Long.BYTES).putLong(key).array(),
                (topic, bytes) -> ByteBuffer.wrap(bytes).getLong());
        assertReads(undeclared, "12345678", 12345678L);
    }

    @Test
    void aWindowedKeyIsShownByItsPartsAndReadSo() {
        Windowed<String> minute = new Windowed<>("ada", new TimeWindow(60_000, 120_000));
        String text = "{\"key\":\"ada\",\"start\":60000,\"end\":120000}";

        assertThat(Texts.show(minute, new byte[11])).hasToString(text);
        assertReads(WindowedSerdes.timeWindowedSerdeFrom(String.class, 60_000), text, minute);
        assertReads(
                WindowedSerdes.sessionWindowedSerdeFrom(Long.class),
                "{\"key\":12345678,\"start\":5,\"end\":9}",
                new Windowed<>(12345678L, new SessionWindow(5, 9)));
        assertRefuses(WindowedSerdes.timeWindowedSerdeFrom(String.class, 1_000), text);
    }

    /** Like a node of the application's JSON library, whose properties are not its content. */
    record Tree(boolean leaf, String json) {
        @Override
        public String toString() {
            return json;
        }
    }

    @Test
    void anObjectThatIsStoredAsAJsonScalarIsShownAndReadAsThat() {
        Serde<Tree> serde = Serdes.serdeFrom(
                (topic, tree) -> tree.json().getBytes(UTF_8),
                (topic, bytes) -> new Tree(true, new String(bytes, UTF_8)));

        for (String json : new String[] {"\"ada\"", "42", "true"}) {
            assertThat(Texts.show(new Tree(true, json), json.getBytes(UTF_8))).hasToString(json);
        }
        assertReads(serde, "42", new Tree(true, "42"));
        assertThat(Texts.show(new Seat('4', '2'), "42".getBytes(UTF_8))).hasToString("{\"row\":52,\"number\":50}");
    }

    @Test
    void aTextThatWouldBeMisreadIsRefused() {
        assertRefuses(Serdes.Long(), "abcdefgh");
        assertRefuses(Serdes.Long(), "1.5");
        assertRefuses(Serdes.Long(), "null");
        assertRefuses(Serdes.Long(), "");
        assertRefuses(Serdes.Integer(), "4294967297");
        assertRefuses(json(Seat.class), "{\"row\":1}");
        assertThatThrownBy(() -> keyedBy(json(String.class)).prefix("ab")).hasMessageContaining("base64");
    }

    @Test
    void aValueIsShownInTheApplicationsOwnJsonOrElseByItsProperties() {
        Payment payment = new Payment(new BigDecimal("0.10"), Instant.EPOCH);

        assertThat(Texts.show(payment, "{\"amount_eur\":0.10}".getBytes(UTF_8))).hasToString("{\"amount_eur\":0.10}");
        assertThat(Texts.show(payment, new byte[] {'{', 1}))
                .hasToString("{\"amount\":0.10,\"at\":\"1970-01-01T00:00:00Z\"}");
        assertThat(Texts.show("{}", "{}".getBytes(UTF_8))).hasToString("\"{}\"");
        assertThat(Texts.show(Double.NaN, new byte[8])).hasToString("\"NaN\"");
        Object opaque = new Object();
        assertThat(Texts.show(opaque, new byte[1]).asText()).isEqualTo(opaque.toString());
    }
}

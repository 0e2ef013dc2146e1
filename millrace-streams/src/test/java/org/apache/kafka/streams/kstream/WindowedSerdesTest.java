package org.apache.kafka.streams.kstream;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.errors.SerializationException;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.kstream.internals.SessionWindow;
import org.apache.kafka.streams.kstream.internals.TimeWindow;
import org.junit.jupiter.api.Test;

class WindowedSerdesTest {
    private static final Windowed<String> TIME_KEY = new Windowed<>("k", new TimeWindow(0x60, 0x64));
    private static final Windowed<String> SESSION_KEY = new Windowed<>("k", new SessionWindow(0x64, 0x68));
    private static final byte[] TIME_BYTES = hex("6b 0000000000000060");

    private final WindowedSerdes.TimeWindowedSerde<String> time =
            new WindowedSerdes.TimeWindowedSerde<>(Serdes.String(), 4);
    private final Serde<Windowed<String>> session = WindowedSerdes.sessionWindowedSerdeFrom(String.class);

    @Test
    void aTimeWindowedKeyEndsWithTheStart() {
        assertThat(time.serializer().serialize("t", TIME_KEY)).isEqualTo(TIME_BYTES);
        assertThat(time.deserializer().deserialize("t", TIME_BYTES)).isEqualTo(TIME_KEY);
    }

    @Test
    void aSessionKeyEndsWithTheEndAndThenTheStart() {
        byte[] bytes = hex("6b 0000000000000068 0000000000000064");

        assertThat(session.serializer().serialize("t", SESSION_KEY)).isEqualTo(bytes);
        assertThat(session.deserializer().deserialize("t", bytes)).isEqualTo(SESSION_KEY);
    }

    @Test
    void theSequenceNumberOfAChangelogKeyIsSkipped() {
        byte[] bytes = hex("6b 0000000000000060 00000001");

        assertThat(time.forChangelog(true).deserializer().deserialize("t", bytes))
                .isEqualTo(TIME_KEY);
    }

    @Test
    void theEndOfAnUnlimitedWindowDoesNotOverflow() {
        var unlimited = WindowedSerdes.timeWindowedSerdeFrom(String.class, Long.MAX_VALUE);

        assertThat(unlimited
                        .deserializer()
                        .deserialize("t", TIME_BYTES)
                        .window()
                        .end())
                .isEqualTo(Long.MAX_VALUE);
    }

    @Test
    void theBaseKeyLeavesTheWindowOut() {
        var inner = Serdes.String().serializer();

        assertThat(new TimeWindowedSerializer<>(inner).serializeBaseKey("t", TIME_KEY))
                .isEqualTo(hex("6b"));
        assertThat(new SessionWindowedSerializer<>(inner).serializeBaseKey("t", SESSION_KEY))
                .isEqualTo(hex("6b"));
    }

    @Test
    void missingKeysStayNull() {
        for (Serde<Windowed<String>> serde : List.of(time, session)) {
            assertThat(serde.serializer().serialize("t", null)).isNull();
            assertThat(serde.deserializer().deserialize("t", null)).isNull();
            assertThat(serde.deserializer().deserialize("t", new byte[0])).isNull();
        }
    }

    @Test
    void aKeyTooShortForItsWindowNamesTheTopic() {
        assertThatThrownBy(() -> session.deserializer().deserialize("clicks", TIME_BYTES))
                .isInstanceOf(SerializationException.class)
                .hasMessageContaining("clicks");
    }

    @Test
    void settingsCanSupplyTheInnerSerdeAndTheSize() {
        var serde = new WindowedSerdes.TimeWindowedSerde<String>();
        serde.configure(
                Map.of("windowed.inner.class.serde", Serdes.StringSerde.class.getName(), "window.size.ms", "4"), true);

        assertThat(serde.serializer().serialize("t", TIME_KEY)).isEqualTo(TIME_BYTES);
        assertThat(serde.deserializer().deserialize("t", TIME_BYTES)).isEqualTo(TIME_KEY);
    }

    @Test
    void unusableOrContradictorySettingsAreRefusedByName() {
        String setting = TimeWindowedSerializer.WINDOWED_INNER_SERIALIZER_CLASS;

        assertThatThrownBy(() -> time.configure(Map.of(setting, Serdes.LongSerde.class), true))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining(setting);
        assertThatThrownBy(() -> time.configure(Map.of(setting, String.class), true))
                .isInstanceOf(ConfigException.class)
                .hasMessageContaining(setting);
        assertThatThrownBy(() -> time.configure(Map.of("window.size.ms", 4), true))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining("window.size.ms");
    }

    private static byte[] hex(String digits) {
        return HexFormat.of().parseHex(digits.replace(" ", ""));
    }
}

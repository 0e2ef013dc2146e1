package org.apache.kafka.streams.state;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HexFormat;
import org.junit.jupiter.api.Test;

class StoredValuesTest {
    @Test
    void olderFormatsGainAnUnknownTimestampAndEmptyHeaders() {
        byte[] value = {0x76};
        var hex = HexFormat.of();
        assertThat(hex.formatHex(TimestampedBytesStore.convertToTimestampedFormat(value)))
                .isEqualTo("ffffffffffffffff76");
        assertThat(hex.formatHex(HeadersBytesStore.convertToHeaderFormat(value)))
                .isEqualTo("0076");
        assertThat(hex.formatHex(HeadersBytesStore.convertFromPlainToHeaderFormat(value)))
                .isEqualTo("00ffffffffffffffff76");
        assertThat(HeadersBytesStore.convertFromPlainToHeaderFormat(null)).isNull();
    }

    @Test
    void versionsWithTheSameSpanAreEqual() {
        assertThat(new VersionedRecord<>("v", 1, 1000))
                .isEqualTo(new VersionedRecord<>("v", 1, 1000))
                .isNotEqualTo(new VersionedRecord<>("v", 1));
    }
}

package io.millrace.bench.data;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashSet;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TallyTest {
    @Test
    void aStreamMayComeInAnyOrder() {
        assertThat(stream("a=1 b=2 a=3")).isEqualTo(stream("a=3 a=1 b=2"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"a=1", "a=1 b=2 b=2", "a=1 a=1", "a=1 b=3", "a=1 c=2", "a=2 b=1", "a=1 b", "a=1 b2="})
    void aLostDoubledOrChangedRecordShowsInAStream(String wrong) {
        assertThat(stream(wrong)).isNotEqualTo(stream("a=1 b=2"));
    }

    @Test
    void aTableMaySkipUpdatesAndDeletedRows() {
        assertThat(table("a=1 c=9 b=2 a=3 c")).isEqualTo(table("b=2 a=3"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"a=1", "a=1 b=2 c=3", "a=1 b=2 b=1", "a=2 b=1", "a=1 b=2 b", "a=0 b=3"})
    void aMissingStaleOrMisplacedRowShowsInATable(String wrong) {
        assertThat(table(wrong)).isNotEqualTo(table("a=1 b=2"));
    }

    @Test
    void neighbouringWindowsAreNeverTakenForOneAnother() {
        Tally tally = Tally.lastPerKey();
        var hashes = new HashSet<Long>();
        for (int key = 0; key < 300; key++) {
            for (long startMs = 0; startMs < 300; startMs++) {
                tally.add(Wire.window("user-" + key, startMs), Wire.number(1));
            }
            hashes.add(tally.checksum().hash());
        }

        assertThat(tally.checksum().records()).isEqualTo(90_000);
        assertThat(hashes).hasSize(300);
    }

    private static Checksum stream(String records) {
        return checksum(Tally.everyRecord(), records);
    }

    private static Checksum table(String records) {
        return checksum(Tally.lastPerKey(), records);
    }

    /** A record without '=' is a tombstone. */
    private static Checksum checksum(Tally tally, String records) {
        for (String record : records.split(" ", -1)) {
            String[] parts = record.split("=", -1);
            tally.add(Wire.text(parts[0]), parts.length == 1 ? null : Wire.text(parts[1]));
        }
        return tally.checksum();
    }
}

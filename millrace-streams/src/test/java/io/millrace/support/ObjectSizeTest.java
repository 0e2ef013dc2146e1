package io.millrace.support;

import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.CharBuffer;
import java.time.DayOfWeek;
import java.time.Instant;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;

class ObjectSizeTest {
    private static final int LARGE = 10_000;

    private final ObjectSize footprint = new ObjectSize();

    record Holder(long id, Object part) {}

    @Test
    void aLargePartCountsWhereverItIs() {
        String text = "x".repeat(LARGE);
        BigInteger number = BigInteger.ONE.shiftLeft(8 * LARGE);
        assertThat(List.<Object>of(
                        text,
                        CharBuffer.wrap(text),
                        new byte[LARGE],
                        new long[LARGE / 8],
                        new String[] {null, text},
                        List.of("", text),
                        Map.of(text, 1),
                        Map.of(1, text),
                        Optional.of(text),
                        number,
                        new BigDecimal(number),
                        new BitSet(8 * LARGE)))
                .allSatisfy(
                        part -> assertThat(footprint.of(new Holder(1, part))).isBetween((long) LARGE, 3L * LARGE / 2));
    }

    @Test
    void plainValuesAreSmall() {
        assertThat(List.<Object>of(1L, Instant.EPOCH, DayOfWeek.MONDAY, new AtomicLong(), BigDecimal.TEN))
                .allSatisfy(
                        part -> assertThat(footprint.of(new Holder(1, part))).isBetween(16L, 128L));
    }

    @Test
    void aPartThatHidesItsContentMakesTheWholeUnknown() {
        assertThat(footprint.of(List.of(new Holder(1, new AtomicReference<>("")))))
                .isEqualTo(ObjectSize.UNKNOWN);
    }
}

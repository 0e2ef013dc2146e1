package io.millrace.bench.data;

/**
 * One input record. Its value is ASCII text. In a {@link Feed} that is an amount, the key of some other record, and filler.
 *
 * @param right whether it goes to the second input topic, which only joins have
 */
public record Event(boolean right, String key, String value, long timestampMs) {
    static final int AMOUNT_LENGTH = 4;
    static final int KEY_LENGTH = 10;

    /** From 0 to 9,999, evenly. */
    public static int amountOf(String value) {
        return Integer.parseInt(value, 0, AMOUNT_LENGTH, 10);
    }

    public static String foreignKeyOf(String value) {
        return value.substring(AMOUNT_LENGTH, AMOUNT_LENGTH + KEY_LENGTH);
    }
}

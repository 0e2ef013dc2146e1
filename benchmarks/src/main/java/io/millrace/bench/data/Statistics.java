package io.millrace.bench.data;

/** Of the amounts in some values. */
public record Statistics(long count, long sum, long max) {
    public static final Statistics NONE = new Statistics(0, 0, 0);

    public Statistics add(String value) {
        int amount = Event.amountOf(value);
        return new Statistics(count + 1, sum + amount, Math.max(max, amount));
    }
}

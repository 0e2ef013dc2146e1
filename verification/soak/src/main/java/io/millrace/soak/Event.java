package io.millrace.soak;

import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.random.RandomGenerator;

/** An input record. Ids count up from 0. An event goes into its customer's basket, and a checkout then empties that. */
record Event(int id, int customer, boolean checkout, long timestampMs) {
    static final int CUSTOMERS = 200;
    static final long SPACING_MS = 10;

    /**
     * When event 0 happened. A broker that restarts forgets producers whose last timestamp is over a day old. It may then
     * accept a batch of theirs out of order, and refuse those before it for good.
     */
    @SuppressWarnings("TimeInStaticInitializer") // Any recent time will do.
    private static final long FIRST_MS =
            Instant.now().truncatedTo(ChronoUnit.HOURS).toEpochMilli();

    static long timeAt(long place) {
        return FIRST_MS + place * SPACING_MS;
    }

    /** One in ten is from any earlier time, so that windows which have left memory are read again. */
    static Event draw(int id, RandomGenerator random) {
        long place = random.nextInt(10) == 0 ? random.nextInt(id + 1) : id;
        return new Event(id, random.nextInt(CUSTOMERS), random.nextInt(12) == 0, timeAt(place));
    }

    static Event parse(String text) {
        String[] fields = text.split(",", -1);
        return new Event(
                Integer.parseInt(fields[0]),
                Integer.parseInt(fields[1]),
                Boolean.parseBoolean(fields[2]),
                Long.parseLong(fields[3]));
    }

    /** The input's key. A customer keeps to one shop, so the repartition leaves their events in order. */
    String shop() {
        return "shop-" + customer % 23;
    }

    String text() {
        return id + "," + customer + "," + checkout + "," + timestampMs;
    }
}

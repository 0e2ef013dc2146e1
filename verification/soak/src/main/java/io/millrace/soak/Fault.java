package io.millrace.soak;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Random;

/**
 * A step of the plan.
 *
 * @param seed draws the details, such as the length of a pause or the bytes to damage
 * @param overlapped whether the next fault strikes without waiting for the application to catch up
 */
record Fault(Kind kind, int host, long seed, boolean overlapped) {
    static final int HOSTS = 3;

    enum Kind {
        KILL,
        PAUSE,
        BROKER_RESTART,
        BROKER_PAUSE,
        DELETED_STATE,
        CORRUPT_STATE,
        FULL_DISK;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT).replace('_', ' ');
        }
    }

    /** Deals the kinds like cards, so that each round has them all. */
    static List<Fault> plan(long seed, int count, List<Kind> kinds) {
        var random = new Random(seed);
        var deck = new ArrayList<Kind>();
        var plan = new ArrayList<Fault>();
        while (plan.size() < count) {
            if (deck.isEmpty()) {
                deck.addAll(kinds);
                Collections.shuffle(deck, random);
            }
            plan.add(new Fault(deck.remove(0), random.nextInt(HOSTS), random.nextLong(), random.nextInt(3) == 0));
        }
        return plan;
    }
}

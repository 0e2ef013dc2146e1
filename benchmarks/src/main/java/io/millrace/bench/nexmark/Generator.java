package io.millrace.bench.nexmark;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.bench.data.Event;
import io.millrace.bench.data.Feed;
import io.millrace.bench.data.Json;
import io.millrace.bench.nexmark.Activity.Auction;
import io.millrace.bench.nexmark.Activity.Bid;
import io.millrace.bench.nexmark.Activity.Person;
import java.util.List;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * An auction site. Of every 50 records the first is a person, the next three are auctions and the rest are bids. Each
 * refers only to earlier ones. The feed gives the seed, the number of records and their times.
 */
record Generator(Feed feed) {
    private static final int ROUND = 50;
    private static final int AUCTIONS_PER_ROUND = 3;
    private static final int ACTIVE_PEOPLE = 1_000;
    private static final int ACTIVE_AUCTIONS = 100;
    private static final int HOT_EVERY = 20;
    private static final int LONGEST_AUCTION_RECORDS = 3_000;
    private static final List<String> STATES = List.of("AZ", "CA", "ID", "OR", "WA", "WY");
    private static final List<String> CITIES = List.of("Bend", "Boise", "Cheyenne", "Fresno", "Phoenix", "Seattle");

    private record Keyed(long key, Activity activity) {}

    /** A person is keyed by its id, and an auction and its bids by the auction's. */
    Stream<Event> events() {
        return IntStream.range(0, feed.records()).mapToObj(index -> {
            Keyed next = keyed(index);
            String json = new String(Json.write(next.activity()), UTF_8);
            return new Event(false, Long.toString(next.key()), json, feed.timestampMs(index));
        });
    }

    Stream<Person> people() {
        return all(Activity::person);
    }

    Stream<Auction> auctions() {
        return all(Activity::auction);
    }

    Stream<Bid> bids() {
        return all(Activity::bid);
    }

    private <T> Stream<T> all(Function<Activity, @Nullable T> part) {
        return IntStream.range(0, feed.records())
                .mapToObj(index -> part.apply(keyed(index).activity()))
                .filter(Objects::nonNull);
    }

    private Keyed keyed(int index) {
        SplittableRandom random = feed.random(index);
        long timeMs = feed.timestampMs(index);
        int round = index / ROUND;
        int place = index % ROUND;
        if (place == 0) {
            long id = round;
            var person = new Person(
                    id,
                    letters(random, 12),
                    letters(random, 8) + "@example.com",
                    CITIES.get(random.nextInt(CITIES.size())),
                    STATES.get(random.nextInt(STATES.size())),
                    timeMs,
                    letters(random, 70));
            return new Keyed(id, new Activity(person, null, null));
        }
        long someone = pick(random, round + 1, ACTIVE_PEOPLE, 0.75);
        if (place <= AUCTIONS_PER_ROUND) {
            long id = (long) round * AUCTIONS_PER_ROUND + place - 1;
            long expiresMs = timeMs + (long) (feed.spacingMs() * random.nextInt(1, LONGEST_AUCTION_RECORDS));
            var auction = new Auction(
                    id, someone, random.nextInt(10, 15), price(random), timeMs, expiresMs, letters(random, 370));
            return new Keyed(id, new Activity(null, auction, null));
        }
        long auction = pick(random, (round + 1) * AUCTIONS_PER_ROUND, ACTIVE_AUCTIONS, 0.5);
        return new Keyed(
                auction,
                new Activity(null, null, new Bid(auction, someone, price(random), timeMs, letters(random, 10))));
    }

    /** The id of the hot one, which changes as more are made, or else of one of the latest. */
    private static long pick(SplittableRandom random, int made, int active, double hotShare) {
        int last = made - 1;
        return random.nextDouble() < hotShare ? last - last % HOT_EVERY : last - random.nextInt(Math.min(made, active));
    }

    /** In cents, spread over six orders of magnitude. */
    private static long price(SplittableRandom random) {
        return Math.round(100 * StrictMath.pow(10, 6 * random.nextDouble()));
    }

    private static String letters(SplittableRandom random, int length) {
        var text = new StringBuilder(length);
        while (text.length() < length) {
            text.append((char) ('a' + random.nextInt(26)));
        }
        return text.toString();
    }
}

package io.millrace.bench.nexmark;

import org.jspecify.annotations.Nullable;

/** One record of the auction site. It has exactly one of the three parts. */
record Activity(
        @Nullable Person person,
        @Nullable Auction auction,
        @Nullable Bid bid) {
    record Person(long id, String name, String email, String city, String state, long timeMs, String extra) {}

    record Auction(long id, long seller, int category, long reserve, long timeMs, long expiresMs, String extra) {}

    record Bid(long auction, long bidder, long price, long timeMs, String extra) {}
}

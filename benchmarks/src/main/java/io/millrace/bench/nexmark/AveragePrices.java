package io.millrace.bench.nexmark;

import static io.millrace.bench.workload.Ports.TEXT;

import io.millrace.bench.data.Tally;
import io.millrace.bench.data.Wire;
import io.millrace.bench.nexmark.Activity.Auction;
import io.millrace.bench.nexmark.Activity.Bid;
import io.millrace.bench.workload.Ports;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.kstream.Grouped;
import org.apache.kafka.streams.kstream.Joined;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.KTable;
import org.apache.kafka.streams.kstream.Materialized;

/** Averages, per category, the highest bid that each auction got before it expired. */
final class AveragePrices extends Query {
    record Offer(int category, long price, boolean inTime) {
        static Offer of(Bid bid, Auction auction) {
            return new Offer(auction.category(), bid.price(), bid.timeMs() <= auction.expiresMs());
        }

        Offer higher(Offer other) {
            return other.price > price ? other : this;
        }
    }

    record Total(long auctions, long prices) {
        long average() {
            return auctions == 0 ? 0 : prices / auctions;
        }
    }

    AveragePrices() {
        super("q4");
    }

    @Override
    void build(KStream<String, Activity> site, Ports ports) {
        KTable<String, Auction> auctions = auctions(site).toTable(Materialized.with(TEXT, AUCTION));
        KTable<String, Total> totals = bids(site)
                .join(auctions, Offer::of, Joined.with(TEXT, BID, AUCTION))
                .filter((auction, offer) -> offer.inTime())
                .groupByKey(Grouped.with(TEXT, Ports.json(Offer.class)))
                .reduce(Offer::higher)
                .groupBy(
                        (auction, offer) -> KeyValue.pair(Integer.toString(offer.category()), offer.price()),
                        Grouped.with(TEXT, Serdes.Long()))
                .aggregate(
                        () -> new Total(0, 0),
                        (category, price, total) -> new Total(total.auctions() + 1, total.prices() + price),
                        (category, price, total) -> new Total(total.auctions() - 1, total.prices() - price),
                        Materialized.with(TEXT, Ports.json(Total.class)));
        ports.output(totals.toStream().mapValues(Total::average), TEXT, Serdes.Long());
    }

    @Override
    void expect(Generator site, Tally result) {
        Map<Long, Auction> auctions = site.auctions().collect(Collectors.toMap(Auction::id, auction -> auction));
        var winners = new HashMap<Long, Offer>();
        site.bids().forEach(bid -> {
            Offer offer = Offer.of(bid, Objects.requireNonNull(auctions.get(bid.auction())));
            if (offer.inTime()) {
                winners.merge(bid.auction(), offer, Offer::higher);
            }
        });
        winners.values().stream()
                .collect(Collectors.groupingBy(Offer::category, Collectors.summarizingLong(Offer::price)))
                .forEach((category, prices) ->
                        result.add(Wire.text(category.toString()), Wire.number(prices.getSum() / prices.getCount())));
    }
}

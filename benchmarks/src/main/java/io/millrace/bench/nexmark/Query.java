package io.millrace.bench.nexmark;

import io.millrace.bench.data.Event;
import io.millrace.bench.data.Feed;
import io.millrace.bench.data.Tally;
import io.millrace.bench.nexmark.Activity.Auction;
import io.millrace.bench.nexmark.Activity.Bid;
import io.millrace.bench.nexmark.Activity.Person;
import io.millrace.bench.workload.Ports;
import io.millrace.bench.workload.Workload;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.streams.kstream.KStream;

/** A Nexmark query as a workload. All read one topic of people, auctions and bids as JSON. */
public abstract class Query implements Workload {
    static final Duration WINDOW = Duration.ofSeconds(10);
    static final Serde<Bid> BID = Ports.json(Bid.class);
    static final Serde<Auction> AUCTION = Ports.json(Auction.class);
    static final Serde<Person> PERSON = Ports.json(Person.class);

    private final String name;

    Query(String name) {
        this.name = name;
    }

    public static List<Workload> queries() {
        return List.of(
                new CurrencyConversion(),
                new Selection(),
                new LocalItems(),
                new AveragePrices(),
                new HotItems(),
                new HighestBids(),
                new NewSellers(),
                new BidderSessions());
    }

    abstract void build(KStream<String, Activity> site, Ports ports);

    abstract void expect(Generator site, Tally result);

    @Override
    public final void build(Ports ports) {
        build(ports.left(Ports.json(Activity.class)), ports);
    }

    @Override
    public final void expect(Feed feed, Tally result) {
        expect(new Generator(feed), result);
    }

    @Override
    public final String name() {
        return name;
    }

    @Override
    public final Stream<Event> input(Feed feed) {
        return new Generator(feed).events();
    }

    @Override
    public boolean repartitions() {
        return true;
    }

    static KStream<String, Person> people(KStream<String, Activity> site) {
        return site.filter((key, activity) -> activity.person() != null).mapValues(Activity::person);
    }

    static KStream<String, Auction> auctions(KStream<String, Activity> site) {
        return site.filter((key, activity) -> activity.auction() != null).mapValues(Activity::auction);
    }

    static KStream<String, Bid> bids(KStream<String, Activity> site) {
        return site.filter((key, activity) -> activity.bid() != null).mapValues(Activity::bid);
    }

    static long windowStartMs(long timeMs) {
        return timeMs - timeMs % WINDOW.toMillis();
    }
}

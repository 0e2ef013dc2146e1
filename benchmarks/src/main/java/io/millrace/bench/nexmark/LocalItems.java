package io.millrace.bench.nexmark;

import static io.millrace.bench.workload.Ports.TEXT;

import io.millrace.bench.data.Tally;
import io.millrace.bench.data.Wire;
import io.millrace.bench.nexmark.Activity.Person;
import io.millrace.bench.workload.Ports;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.KTable;
import org.apache.kafka.streams.kstream.Materialized;

/** Gives the seller of each auction in category 10 whose seller lives in one of three states. */
final class LocalItems extends Query {
    private static final int CATEGORY = 10;
    private static final Set<String> STATES = Set.of("OR", "ID", "CA");

    LocalItems() {
        super("q3");
    }

    @Override
    void build(KStream<String, Activity> site, Ports ports) {
        KTable<String, Person> locals = people(site)
                .filter((id, person) -> STATES.contains(person.state()))
                .toTable(Materialized.with(TEXT, PERSON));
        KTable<String, String> sellers = auctions(site)
                .filter((id, auction) -> auction.category() == CATEGORY)
                .toTable(Materialized.with(TEXT, AUCTION))
                .join(locals, auction -> Long.toString(auction.seller()), (auction, seller) -> address(seller));
        ports.output(sellers.toStream(), TEXT, TEXT);
    }

    @Override
    void expect(Generator site, Tally result) {
        Map<Long, String> locals = site.people()
                .filter(person -> STATES.contains(person.state()))
                .collect(Collectors.toMap(Person::id, LocalItems::address));
        site.auctions().filter(auction -> auction.category() == CATEGORY).forEach(auction -> {
            String address = locals.get(auction.seller());
            if (address != null) {
                result.add(Wire.text(Long.toString(auction.id())), Wire.text(address));
            }
        });
    }

    private static String address(Person person) {
        return person.name() + ", " + person.city() + ", " + person.state();
    }
}

package io.millrace.bench.orders;

import static io.millrace.bench.workload.Ports.TEXT;

import io.millrace.bench.data.Feed;
import io.millrace.bench.data.Tally;
import io.millrace.bench.workload.Ports;
import java.time.Duration;
import java.util.HashSet;
import java.util.Objects;
import java.util.Set;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.processor.api.ContextualProcessor;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.Stores;
import org.apache.kafka.streams.state.WindowStore;

/** A processor that drops repeated ids through a window store, and updates the customer's profile. */
public final class Bookkeeper implements OnOrders {
    private static final Duration MEMORY = Duration.ofMinutes(10);
    private static final String SEEN = "seen";
    private static final String PROFILES = "profiles";

    @Override
    public String name() {
        return "orders-processor";
    }

    @Override
    public int defaultRecords() {
        return 1_000_000;
    }

    @Override
    public void build(Ports ports) {
        ports.addStore(Stores.windowStoreBuilder(
                Stores.persistentWindowStore(SEEN, MEMORY, MEMORY, false), TEXT, Serdes.Long()));
        ports.addStore(Stores.keyValueStoreBuilder(Stores.persistentKeyValueStore(PROFILES), TEXT, Profile.SERDE));
        ports.output(ports.left(Order.SERDE).process(Step::new, SEEN, PROFILES), TEXT, Profile.SERDE);
    }

    private static final class Step extends ContextualProcessor<String, Order, String, Profile> {
        @Override
        public void process(Record<String, Order> record) {
            WindowStore<String, Long> seen = context().getStateStore(SEEN);
            Order order = record.value();
            try (var earlier = seen.fetch(order.id(), record.timestamp() - MEMORY.toMillis(), record.timestamp())) {
                if (earlier.hasNext()) {
                    return;
                }
            }
            seen.put(order.id(), record.timestamp(), record.timestamp());
            KeyValueStore<String, Profile> profiles = context().getStateStore(PROFILES);
            Profile profile = Objects.requireNonNullElse(profiles.get(record.key()), Profile.NONE)
                    .with(order);
            profiles.put(record.key(), profile);
            context().forward(record.withValue(profile));
        }
    }

    @Override
    public void expect(Feed feed, Tally result) {
        Set<String> ids = new HashSet<>();
        Profile.tally(OnOrders.orders(feed).filter(order -> ids.add(order.id())), result);
    }
}

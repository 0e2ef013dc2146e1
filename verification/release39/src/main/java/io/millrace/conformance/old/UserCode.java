package io.millrace.conformance.old;

import java.time.Duration;
import java.util.List;
import java.util.Random;
import org.apache.kafka.streams.processor.ProcessorContext;
import org.apache.kafka.streams.processor.PunctuationType;
import org.apache.kafka.streams.processor.To;
import org.apache.kafka.streams.state.KeyValueStore;

/** The body of every transformer and processor. It uses its context in the ways that its seed picks. */
@SuppressWarnings("deprecation")
final class UserCode {
    private final Journal journal;
    private final String name;
    private final Random random;
    private final boolean mayForward;
    private final ProcessorContext context;
    private final KeyValueStore<String, String> store;

    /** It needs a store of its own name. */
    UserCode(Journal journal, String name, long seed, boolean mayForward, ProcessorContext context) {
        this.journal = journal;
        this.name = name;
        this.random = new Random(seed);
        this.mayForward = mayForward;
        this.context = context;
        this.store = context.getStateStore(name);
        if (random.nextInt(3) == 0) {
            var type = random.nextBoolean() ? PunctuationType.STREAM_TIME : PunctuationType.WALL_CLOCK_TIME;
            context.schedule(Duration.ofMillis(25), type, this::punctuate);
        }
    }

    private void punctuate(long timestampMs) {
        journal.context(name + " punctuating at " + timestampMs, context);
        forward("tick", String.valueOf(store.get("k0")));
    }

    /** No, one or two results. */
    List<String> results(String key, String value) {
        journal.context(name + " with " + key + "=" + value, context);
        String last = store.get(key);
        store.put(key, value);
        switch (random.nextInt(8)) {
            case 0 -> context.headers().add(name, new byte[] {1});
            case 1 -> forward(key + "f", value);
            case 2 -> context.commit();
            default -> {}
        }
        return List.of(value + "a", last + "b").subList(0, random.nextInt(3));
    }

    private void forward(String key, String value) {
        if (!mayForward) {
            journal.call(name + " forwarding", () -> {
                context.forward(key, value);
                return "done";
            });
        } else if (random.nextBoolean()) {
            context.forward(key, value);
        } else {
            context.forward(key, value, To.all().withTimestamp(context.timestamp() + 3));
            journal.context(name + " after forwarding", context);
        }
    }
}

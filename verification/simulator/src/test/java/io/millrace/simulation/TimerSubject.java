package io.millrace.simulation;

import io.millrace.api.Timer;
import io.millrace.api.TimerProcessor;
import io.millrace.api.Timers;
import java.time.Instant;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.Named;
import org.apache.kafka.streams.processor.PunctuationType;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;

/**
 * Each record sets a timer of its own by each clock, and moves its key's timer for idleness, which a deletion cancels. Every
 * timer that fires is a result.
 */
final class TimerSubject implements Subject {
    private static final String IDLE = "idle";
    private static final long IDLE_MS = 900;

    private final boolean hop;
    private World world;

    TimerSubject(boolean hop) {
        this.hop = hop;
    }

    private static long delayMs(String value) {
        return Subject.numberOf(value) % 5 * 400L;
    }

    @Override
    public KStream<String, String> addBelow(KStream<String, String> input) {
        return input.process(Timers.processor(Alarms::new), Named.as("alarms"));
    }

    @Override
    public void begin(World running) {
        world = running;
    }

    private final class Alarms implements TimerProcessor<String, String, String, String> {
        private final Map<PunctuationType, Instant> lastFired = new EnumMap<>(PunctuationType.class);
        private ProcessorContext<String, String> context;
        private Timers<String> timers;

        @Override
        public void init(ProcessorContext<String, String> given, Timers<String> own) {
            context = given;
            timers = own;
        }

        @Override
        public void process(Record<String, String> record) {
            String key = record.key();
            String value = record.value();
            Instant at = Instant.ofEpochMilli(record.timestamp());
            Instant now = Instant.ofEpochMilli(context.currentSystemTimeMs());
            // Each is first set by the other clock, or to another time.
            timers.setWallClock(key, "event-" + value, now);
            timers.set(key, "event-" + value, at.plusMillis(delayMs(value)));
            timers.setWallClock(key, "wall-" + value, now.plusMillis(800));
            timers.setWallClock(key, "wall-" + value, now.plusMillis(delayMs(value)));
            if (Subject.deletes(value)) {
                timers.cancel(key, IDLE);
            } else {
                timers.set(key, IDLE, at.plusMillis(IDLE_MS));
            }
        }

        @Override
        public void onTimer(Timer<String> timer) {
            world.count(timer.type() + " timer");
            world.time.note(world.currentThread, "fires %s", timer);
            Instant before = lastFired.put(timer.type(), timer.time());
            if (before != null && before.isAfter(timer.time()) && world.setup.hasExactState()) {
                world.fail("%s fires after one for %s".formatted(timer, before));
            }
            if (timer.time().toEpochMilli() > world.time.nowMs()) {
                world.fail(timer + " fires early");
            }
            context.forward(new Record<>(timer.key(), timer.name(), timer.timestamp()));
        }
    }

    @Override
    public List<Outcome> owed(List<Event> sent, long reachedMs) {
        List<Outcome> owed = new ArrayList<>(Gaps.of(sent, IDLE_MS, IDLE, hop ? Gaps.LAST : Gaps.ALL));
        for (Event event : sent) {
            owed.add(new Outcome(event.key(), "event-" + event.value(), event.timestampMs() + delayMs(event.value())));
            owed.add(new Outcome(event.key(), "wall-" + event.value(), ANY_TIME));
        }
        owed.removeIf(outcome -> outcome.timestampMs() > reachedMs);
        return owed;
    }

    /** Behind a repartition, a key's next record can come before the watermark does. */
    @Override
    public List<Outcome> allowed(List<Event> sent) {
        return hop ? Gaps.of(sent, IDLE_MS, IDLE, Gaps.BETWEEN) : List.of();
    }

    @Override
    public String toString() {
        return "timers";
    }
}

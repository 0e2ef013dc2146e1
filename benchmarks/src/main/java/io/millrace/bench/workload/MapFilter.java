package io.millrace.bench.workload;

import static io.millrace.bench.workload.Ports.TEXT;

import io.millrace.bench.data.Event;
import io.millrace.bench.data.Feed;
import io.millrace.bench.data.Tally;
import io.millrace.bench.data.Wire;
import java.util.Locale;

/** Changes every value, and keeps half of the records. */
public final class MapFilter implements Workload {
    @Override
    public String name() {
        return "map-filter";
    }

    @Override
    public Tally newTally() {
        return Tally.everyRecord();
    }

    @Override
    public void build(Ports ports) {
        ports.output(ports.left().mapValues(MapFilter::shout).filter((key, value) -> isLarge(value)), TEXT, TEXT);
    }

    @Override
    public void expect(Feed feed, Tally result) {
        feed.events()
                .filter(event -> isLarge(event.value()))
                .forEach(event -> result.add(Wire.text(event.key()), Wire.text(shout(event.value()))));
    }

    public static String shout(String value) {
        return value.toUpperCase(Locale.ROOT);
    }

    public static boolean isLarge(String value) {
        return Event.amountOf(value) >= 5_000;
    }
}

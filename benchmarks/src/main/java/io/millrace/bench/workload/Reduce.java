package io.millrace.bench.workload;

import static io.millrace.bench.workload.Ports.TEXT;

import io.millrace.bench.data.Event;
import io.millrace.bench.data.Feed;
import io.millrace.bench.data.Tally;
import io.millrace.bench.data.Wire;

/** Keeps each key's value with the largest amount, so that the state is as large as keys and values make it. */
final class Reduce implements Workload {
    @Override
    public String name() {
        return "reduce";
    }

    @Override
    public void build(Ports ports) {
        ports.output(ports.left().groupByKey().reduce(Reduce::larger).toStream(), TEXT, TEXT);
    }

    @Override
    public void expect(Feed feed, Tally result) {
        feed.forEachKey((key, events) -> result.add(
                Wire.text(key),
                Wire.text(
                        events.stream().map(Event::value).reduce(Reduce::larger).orElseThrow())));
    }

    private static String larger(String earlier, String later) {
        return Event.amountOf(later) > Event.amountOf(earlier) ? later : earlier;
    }
}

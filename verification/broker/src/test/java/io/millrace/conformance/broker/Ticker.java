package io.millrace.conformance.broker;

import java.time.Duration;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.processor.PunctuationType;
import org.apache.kafka.streams.processor.api.Processor;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;

/** Writes by the wall clock, and ignores its input. */
final class Ticker implements Processor<String, String, String, String> {
    static Topology between(String in, String out) {
        return new Topology()
                .addSource("source", in)
                .addProcessor("ticker", Ticker::new, "source")
                .addSink("sink", out, "ticker");
    }

    @Override
    public void init(ProcessorContext<String, String> context) {
        context.schedule(
                Duration.ofMillis(20),
                PunctuationType.WALL_CLOCK_TIME,
                time -> context.forward(new Record<>("tick", "tick", time)));
    }

    @Override
    public void process(Record<String, String> record) {}
}

package io.millrace.simulation.flow;

import io.millrace.simulation.flow.Item.Delay;
import java.util.List;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.processor.api.ContextualFixedKeyProcessor;
import org.apache.kafka.streams.processor.api.FixedKeyRecord;

/** A user's processor that moves each timestamp by the same amount, or passes its records on as they are. */
record Shift(Flow input, long byMs) implements Flow {
    @Override
    public KStream<String, String> build(StreamsBuilder builder, Taps taps) {
        return input.build(builder, taps)
                .processValues(() -> new ContextualFixedKeyProcessor<String, String, String>() {
                    @Override
                    public void process(FixedKeyRecord<String, String> record) {
                        context().forward(record.withTimestamp(record.timestamp() + byMs));
                    }
                });
    }

    @Override
    public List<Item> compute(Audit audit) {
        return input.compute(audit).stream()
                .map(item -> item.at(item.timestampMs() + byMs, delayOf(item)))
                .toList();
    }

    /**
     * With timestamps of its own making, what it writes is as an input partition. That is out of order by as long as
     * records were held above it, and silent while they are filtered out.
     */
    private Delay delayOf(Item item) {
        if (byMs == 0) {
            return item.delay();
        }
        if (item.held()) {
            return Delay.BEYOND_GRACE;
        }
        return item.delay() == Delay.BEHIND_OTHERS ? Delay.AFTER_SILENCE : item.delay();
    }

    @Override
    public List<Flow> inputs() {
        return List.of(input);
    }

    @Override
    public long shiftsMs() {
        return input.shiftsMs() + Math.abs(byMs);
    }

    @Override
    public long aheadMs() {
        return Math.max(0, input.aheadMs() + byMs);
    }

    @Override
    public String kind() {
        return byMs == 0 ? "Processor that passes on" : "Processor that changes timestamps";
    }
}

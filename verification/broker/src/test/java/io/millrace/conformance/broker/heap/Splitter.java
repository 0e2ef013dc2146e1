package io.millrace.conformance.broker.heap;

import org.apache.kafka.streams.processor.api.ContextualFixedKeyProcessor;
import org.apache.kafka.streams.processor.api.FixedKeyRecord;

/**
 * Makes many records of one, one by one, so that the application itself holds none. Each has a millisecond of its own: the
 * changelog of an outer join keeps all values of one key and time in one record, which must fit a request.
 */
final class Splitter extends ContextualFixedKeyProcessor<Long, byte[], byte[]> {
    private final Load load;

    Splitter(Load load) {
        this.load = load;
    }

    @Override
    public void process(FixedKeyRecord<Long, byte[]> record) {
        if (Payloads.isTick(record.value())) {
            context().forward(record);
            return;
        }
        load.childrenOf(new Item(record.key(), Payloads.idOf(record.value()), record.timestamp()))
                .forEach(child -> context()
                        .forward(
                                record.withValue(load.payloads().of(child.id())).withTimestamp(child.timestampMs())));
    }
}

package io.millrace.simulation;

import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.Configurable;
import org.apache.kafka.streams.processor.TimestampExtractor;

/** Stands for an application's slow code. It gives each record its own timestamp. */
public final class SlowRecords implements TimestampExtractor, Configurable {
    static final String SETTING = "simulation.world";

    /** This record of each input partition is slow every time. It takes longer than the shorter transaction time-out. */
    private static final long ALWAYS_SLOW_OFFSET = 3;

    private static final int ALWAYS_SLOW_MS = 520;

    private World world;

    @Override
    public void configure(Map<String, ?> settings) {
        world = (World) settings.get(SETTING);
    }

    @Override
    public long extract(ConsumerRecord<Object, Object> record, long partitionTimeMs) {
        boolean always = record.offset() == ALWAYS_SLOW_OFFSET
                && record.partition() == 0
                && record.topic().equals(world.sources.get(0));
        if (always || world.strikes(Fault.SLOW_RECORDS, 6)) {
            world.count(Fault.SLOW_RECORDS);
            world.time.runFor(always ? ALWAYS_SLOW_MS : world.time.between(1, Setup.MAX_POLL_MS));
        }
        return record.timestamp();
    }
}

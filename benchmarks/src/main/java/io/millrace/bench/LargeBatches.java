package io.millrace.bench;

import java.util.Map;

/** The client settings of every contender that is tuned by hand. */
public final class LargeBatches {
    static final int POLL_RECORDS = 10_000;

    public static final Map<String, String> PRODUCER =
            Map.of("batch.size", "262144", "linger.ms", "100", "send.buffer.bytes", "-1");
    public static final Map<String, String> CONSUMER =
            Map.of("max.poll.records", Integer.toString(POLL_RECORDS), "receive.buffer.bytes", "-1");

    private LargeBatches() {}
}

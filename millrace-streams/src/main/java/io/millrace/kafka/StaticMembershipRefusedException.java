package io.millrace.kafka;

import org.apache.kafka.streams.errors.StreamsException;

/** The group's coordinator has turned down a member under a name that Millrace chose. It may take one without a name. */
public final class StaticMembershipRefusedException extends StreamsException {
    private static final long serialVersionUID = 1L;

    StaticMembershipRefusedException(Throwable cause) {
        super("The cluster offers no static membership.", cause);
    }
}

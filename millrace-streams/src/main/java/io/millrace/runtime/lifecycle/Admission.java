package io.millrace.runtime.lifecycle;

import io.millrace.group.AssignmentData;
import io.millrace.guard.Guard;
import io.millrace.runtime.Services;
import io.millrace.runtime.topics.TopicSetup;
import io.millrace.runtime.worker.GroupView;
import java.util.Map;
import java.util.Optional;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.apache.kafka.common.errors.ApiException;
import org.apache.kafka.common.errors.AuthenticationException;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.streams.errors.StreamsException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Takes an instance past the {@link Guard}, for as long as that takes. No thread of it reads or writes before that. */
final class Admission {
    private static final Logger LOG = LoggerFactory.getLogger(Admission.class);

    private static final long RETRY_MS = 200;
    private static final long REPORT_MS = 30_000;

    private final LongSupplier clock;
    private final TopicSetup topics;
    private final GroupView group;

    private final Guard guard;
    private final StateDirectory directory;
    private final ApacheBarrier barrier;
    private boolean postponed;

    Admission(Services services, Guard guard, StateDirectory directory, ApacheBarrier barrier) {
        this.clock = services.clock();
        this.topics = services.topics();
        this.group = services.group();

        this.guard = guard;
        this.directory = directory;
        this.barrier = barrier;
    }

    /** Returns once the instance may start, or throws why it may not. */
    void await() {
        try {
            persist(() -> guard.admit(clock.getAsLong()), 0);
            barrier.raise();
            // A first start that is about to fail leaves no topic behind.
            postponed = !prepareTopics() && !guard.foundDescription();
            if (!postponed) {
                persist(
                        () -> {
                            guard.record(directory.isHeld() ? directory.path() : null);
                            return Optional.empty();
                        },
                        REPORT_MS);
            }
        } catch (AuthenticationException e) {
            throw new StreamsException(
                    "This instance cannot log in to the brokers: %s. Check its sasl.* and ssl.* settings."
                            .formatted(e.getMessage()),
                    e);
        } catch (ApiException e) {
            throw new StreamsException(
                    "Cannot check the application's state in Kafka: %s Check its rights to its group and its internal topics, and replication.factor."
                            .formatted(e.getMessage()),
                    e);
        }
    }

    private boolean prepareTopics() {
        try {
            topics.ensure(Map.of());
            return true;
        } catch (StreamsException | RetriableException e) {
            LOG.debug("The topics are left to the group's leader, which tells every instance if it fails too.", e);
            return false;
        }
    }

    /** Describes the state of an instance that got its tasks although its topics could not be prepared at first. */
    void followUp() {
        AssignmentData assignment = group.assignment;
        if (postponed && assignment != null && assignment.outcome() == AssignmentData.Outcome.ASSIGNED) {
            guard.record(null);
            postponed = false;
        }
    }

    /** Repeats a step while it gives a reason to wait. */
    private void persist(Supplier<Optional<String>> step, long quietMs) {
        long reportAtMs = clock.getAsLong() + quietMs;
        while (true) {
            Optional<String> reason;
            try {
                reason = step.get();
            } catch (RetriableException e) {
                reason = Optional.of("The application's state in Kafka cannot be checked yet. Cause: " + e);
            }
            if (reason.isEmpty()) {
                return;
            }
            if (clock.getAsLong() >= reportAtMs) {
                reportAtMs = clock.getAsLong() + REPORT_MS;
                LOG.warn(reason.get());
            }
            try {
                Thread.sleep(RETRY_MS);
            } catch (InterruptedException e) {
                throw new InterruptException(e);
            }
        }
    }
}

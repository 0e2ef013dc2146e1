package io.millrace.kafka;

import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.CloseOptions.GroupMembershipOperation;
import org.apache.kafka.clients.consumer.CommitFailedException;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerGroupMetadata;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.FencedInstanceIdException;
import org.apache.kafka.common.errors.InconsistentGroupProtocolException;
import org.apache.kafka.common.errors.OffsetMetadataTooLarge;
import org.apache.kafka.common.errors.RebalanceInProgressException;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.errors.UnsupportedVersionException;
import org.apache.kafka.common.errors.WakeupException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads input through a consumer of the classic group protocol. */
final class KafkaGroupReader implements GroupReader {
    private static final Logger LOG = LoggerFactory.getLogger(KafkaGroupReader.class);
    private static final long REFUSED_RETRY_NANOS = TimeUnit.SECONDS.toNanos(1);
    private static final int REFUSALS_PER_REPORT = 30;
    /** Usually enough to leave the group. A consumer spends any more on waiting for the end of its last fetch. */
    private static final Duration QUICK_CLOSE = Duration.ofMillis(50);

    private static final Map<Integer, String> INLINE_FLAGS = Map.of(
            Pattern.CASE_INSENSITIVE,
            "i",
            Pattern.COMMENTS,
            "x",
            Pattern.UNICODE_CASE,
            "u",
            Pattern.UNICODE_CHARACTER_CLASS,
            "U");

    private final Consumer<byte[], byte[]> consumer;
    private final PollLimit limit;
    private final long fetchBytes;
    private final Relay relay;
    private final OpenClients.Entry entry;
    private final @Nullable Supplier<CompletableFuture<Void>> removal;
    /** Whether it has asked to join, and has not been answered. */
    private boolean joining;

    private boolean everGranted;
    private boolean byPattern;
    private int refusals;
    private long retryAtNanos = System.nanoTime();

    /** The removal takes the member out of the group by its name. It is null unless Millrace chose that name. */
    KafkaGroupReader(
            GroupMember member,
            PollLimit limit,
            long fetchBytes,
            @Nullable Supplier<CompletableFuture<Void>> removal,
            Function<GroupMember, Consumer<byte[], byte[]>> connect,
            Function<Consumer<byte[], byte[]>, OpenClients.Entry> register) {
        this.limit = limit;
        this.fetchBytes = fetchBytes;
        this.removal = removal;
        this.relay = new Relay(member);
        this.consumer = connect.apply(relay);
        this.entry = register.apply(consumer);
    }

    @Override
    public void subscribe(Set<String> topics, List<Pattern> patterns) {
        byPattern = !patterns.isEmpty();
        if (byPattern) {
            String any = Stream.concat(
                            topics.stream().map(Pattern::quote),
                            patterns.stream().map(KafkaGroupReader::withFlags))
                    .collect(Collectors.joining("|"));
            consumer.subscribe(Pattern.compile(any), relay);
        } else {
            consumer.subscribe(topics, relay);
        }
    }

    private static String withFlags(Pattern pattern) {
        if ((pattern.flags() & Pattern.LITERAL) != 0) {
            return withFlags(Pattern.compile(Pattern.quote(pattern.pattern()), pattern.flags() & ~Pattern.LITERAL));
        }
        String flags = INLINE_FLAGS.entrySet().stream()
                .filter(flag -> (pattern.flags() & flag.getKey()) != 0)
                .map(Map.Entry::getValue)
                .collect(Collectors.joining());
        return "(?" + flags + ":" + pattern.pattern() + (flags.contains("x") ? "\n)" : ")");
    }

    @Override
    public boolean isSubscribed(String topic) {
        return !byPattern || consumer.subscription().contains(topic);
    }

    @Override
    public List<Fetched> poll(long timeoutMs) {
        if (refusals > 0 && System.nanoTime() - retryAtNanos < 0) {
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(timeoutMs));
            return List.of();
        }
        try {
            return limit.poll(timeoutMs);
        } catch (WakeupException e) {
            throwIfAbandoned(e);
            return List.of();
        } catch (FencedInstanceIdException e) {
            joining = false;
            throw e;
        } catch (InconsistentGroupProtocolException e) {
            joining = false;
            if (refusals++ % REFUSALS_PER_REPORT == 0) {
                LOG.warn(ApplicationHistory.FOREIGN_MEMBERS.formatted(
                        consumer.groupMetadata().groupId()));
            }
            retryAtNanos = System.nanoTime() + REFUSED_RETRY_NANOS;
            return List.of();
        } catch (KafkaException e) {
            // The client has no exception of its own for the errors with which some services refuse a static member.
            boolean refusesJoin =
                    e instanceof UnsupportedVersionException || (joining && e.getClass() == KafkaException.class);
            if (refusesJoin && removal != null && !everGranted) {
                joining = false;
                throw new StaticMembershipRefusedException(e);
            }
            throw e;
        }
    }

    @Override
    public void endPollsAfter(long bytes) {
        limit.endAfter(bytes);
    }

    @Override
    public long fetchBytes() {
        return fetchBytes;
    }

    @Override
    public void seek(TopicPartition partition, OffsetAndMetadata position) {
        consumer.seek(partition, position);
    }

    @Override
    public void pause(Collection<TopicPartition> partitions) {
        consumer.pause(partitions);
    }

    @Override
    public void resume(Collection<TopicPartition> partitions) {
        consumer.resume(partitions);
    }

    @Override
    public OptionalLong lag(TopicPartition partition) {
        return consumer.currentLag(partition);
    }

    @Override
    public void commit(Map<TopicPartition, OffsetAndMetadata> offsets) {
        try {
            consumer.commitSync(offsets);
        } catch (WakeupException meantForAPoll) {
            throwIfAbandoned(meantForAPoll);
            commit(offsets);
        } catch (KafkaException e) {
            throw commitFailure(e);
        }
    }

    @Override
    public void commitAsync(
            Map<TopicPartition, OffsetAndMetadata> offsets,
            java.util.function.Consumer<@Nullable RuntimeException> listener) {
        consumer.commitAsync(
                offsets, (committed, failure) -> listener.accept(failure == null ? null : commitFailure(failure)));
    }

    private static RuntimeException commitFailure(Exception cause) {
        if (cause instanceof RebalanceInProgressException) {
            return new RecoverableException(RecoverableException.Kind.REBALANCING, "The group is rebalancing.", cause);
        }
        if (cause instanceof RetriableException) {
            return new RecoverableException(
                    RecoverableException.Kind.RETRY, "The group's coordinator did not answer a commit.", cause);
        }
        if (cause instanceof OffsetMetadataTooLarge) {
            return new RecoverableException(
                    RecoverableException.Kind.UNEXPLAINED, "The group refused the metadata of a commit.", cause);
        }
        if (cause instanceof CommitFailedException) {
            return new RecoverableException(
                    RecoverableException.Kind.ABORTED,
                    "The group went on without this thread. If records take long to process, raise max.poll.interval.ms.",
                    cause);
        }
        return Futures.unwrap(cause);
    }

    @Override
    public void wakeUp() {
        consumer.wakeup();
    }

    private void throwIfAbandoned(WakeupException wakeUp) {
        if (entry.isAbandoned()) {
            throw wakeUp;
        }
    }

    @Override
    public ConsumerGroupMetadata generation() {
        return consumer.groupMetadata();
    }

    @Override
    public void rejoin(String reason) {
        consumer.enforceRebalance(reason);
    }

    @Override
    public void close(Departure departure) {
        entry.remove();
        Supplier<CompletableFuture<Void>> byName = departure == Departure.STAY || entry.isAbandoned() ? null : removal;
        long startNanos = System.nanoTime();
        consumer.close(CloseOptions.timeout(byName == null ? entry.closeTimeout() : QUICK_CLOSE)
                .withGroupMembershipOperation(
                        switch (departure) {
                            case LEAVE_UNLESS_STATIC ->
                                removal == null
                                        ? GroupMembershipOperation.DEFAULT
                                        : GroupMembershipOperation.LEAVE_GROUP;
                            case LEAVE -> GroupMembershipOperation.LEAVE_GROUP;
                            case STAY -> GroupMembershipOperation.REMAIN_IN_GROUP;
                        }));
        // A static member learns the id with which it could leave only when its first join is answered.
        boolean mayRemain = joining
                || System.nanoTime() - startNanos >= QUICK_CLOSE.minusMillis(1).toNanos();
        if (byName != null && mayRemain) {
            Futures.await(byName.get().exceptionally(failure -> {
                LOG.info(
                        "The group may miss this member only after session.timeout.ms. Cause: {}",
                        Futures.rootOf(failure).toString());
                return null;
            }));
        }
    }

    /** Holds a grant back until the consumer has taken its partitions on, since only then can they be paused. */
    private final class Relay implements GroupMember, ConsumerRebalanceListener {
        private final GroupMember member;

        private @Nullable Grant grant;
        /** The last generation whose assignment arrived, or 0 while the member holds nothing. */
        private int granted;

        Relay(GroupMember member) {
            this.member = member;
        }

        @Override
        public ByteBuffer claim() {
            joining = true;

            return member.claim();
        }

        @Override
        public Map<String, Grant> assign(Map<String, Claim> claims, Map<String, Integer> partitionCounts) {
            return member.assign(claims, partitionCounts);
        }

        @Override
        public void onRevoked(Collection<TopicPartition> partitions) {
            member.onRevoked(partitions);
        }

        @Override
        public void onLost() {
            granted = 0;
            member.onLost();
        }

        @Override
        public void onGranted(Grant grant) {
            this.grant = grant;
        }

        @Override
        public void onPartitionsRevoked(Collection<TopicPartition> partitions) {
            noteGeneration();
            onRevoked(partitions);
        }

        @Override
        public void onMissedGeneration() {
            member.onMissedGeneration();
        }

        private void noteGeneration() {
            int current = generation().generationId();
            if (granted > 0 && current > granted + 1) {
                onMissedGeneration();
            }
            granted = current;
        }

        @Override
        public void onPartitionsLost(Collection<TopicPartition> partitions) {
            onLost();
        }

        @Override
        public void onPartitionsAssigned(Collection<TopicPartition> added) {
            refusals = 0;
            everGranted = true;
            joining = false;
            noteGeneration();

            consumer.pause(added);
            // Without a position the consumer would look for one, and hold up every poll while a transaction is
            // undecided.
            added.forEach(partition -> consumer.seek(partition, 0));
            member.onGranted(Objects.requireNonNull(
                    grant, "The consumer did not use the assignor that it was configured with."));
        }
    }
}

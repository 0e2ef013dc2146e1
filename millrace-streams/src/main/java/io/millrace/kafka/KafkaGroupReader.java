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
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.FencedInstanceIdException;
import org.apache.kafka.common.errors.InconsistentGroupProtocolException;
import org.apache.kafka.common.errors.RebalanceInProgressException;
import org.apache.kafka.common.errors.RetriableException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads input through a consumer of the classic group protocol. */
final class KafkaGroupReader implements GroupReader {
    private static final Logger LOG = LoggerFactory.getLogger(KafkaGroupReader.class);
    private static final long REFUSED_RETRY_NANOS = TimeUnit.SECONDS.toNanos(1);
    private static final int REFUSALS_PER_REPORT = 30;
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
    private final Relay relay;
    private final OpenClients.Entry entry;
    private final @Nullable Supplier<CompletableFuture<Void>> removal;
    /** Whether it has asked to join, and has not been answered. */
    private boolean joining;

    private boolean byPattern;
    private int refusals;
    private long retryAtNanos = System.nanoTime();

    /** The removal takes the member out of the group by its name. It is null unless Millrace chose that name. */
    KafkaGroupReader(
            GroupMember member,
            boolean transactional,
            @Nullable Supplier<CompletableFuture<Void>> removal,
            Function<GroupMember, Consumer<byte[], byte[]>> connect,
            Function<Consumer<byte[], byte[]>, OpenClients.Entry> register) {
        this.removal = removal;
        this.relay = new Relay(member, transactional);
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
            return Fetched.of(consumer.poll(Duration.ofMillis(timeoutMs)));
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
        }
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
        } catch (RebalanceInProgressException e) {
            throw new RecoverableException(RecoverableException.Kind.REBALANCING, "The group is rebalancing.", e);
        } catch (RetriableException e) {
            throw new RecoverableException(
                    RecoverableException.Kind.UNANSWERED, "The group's coordinator did not answer a commit.", e);
        } catch (CommitFailedException e) {
            throw new RecoverableException(
                    RecoverableException.Kind.ABORTED,
                    "The group went on without this thread. If records take long to process, raise max.poll.interval.ms.",
                    e);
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
        consumer.close(CloseOptions.timeout(entry.closeTimeout())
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
        if (removal != null
                && joining
                && departure != Departure.STAY
                && !entry.closeTimeout().isZero()) {
            Futures.await(removal.get());
        }
    }

    /** Holds a grant back until the consumer has taken its partitions on, since only then can they be paused. */
    private final class Relay implements GroupMember, ConsumerRebalanceListener {
        private final GroupMember member;
        private final boolean transactional;
        private @Nullable Grant grant;
        /** The last generation whose assignment arrived, or 0 while the member holds nothing. */
        private int granted;
        /** How often it has asked to join since then. */
        private int claims;

        Relay(GroupMember member, boolean transactional) {
            this.transactional = transactional;
            this.member = member;
        }

        @Override
        public ByteBuffer claim() {
            joining = true;
            claims++;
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
            if (!dropIfOvertaken()) {
                onRevoked(partitions);
            }
        }

        /**
         * In a generation that this member missed, another may have had its partitions. The broker would not notice: it
         * checks a transaction's generation, which is now current again, and not who owns what.
         *
         * <p>Nobody gets partitions that a member has just claimed. A claim that is sent again makes their count too high,
         * so only at-least-once goes by it, where dropping work without need would repeat output.
         */
        private boolean dropIfOvertaken() {
            boolean overtaken =
                    granted > 0 && generation().generationId() > granted + (transactional ? 1 : Math.max(1, claims));
            if (overtaken) {
                onLost();
            }
            return overtaken;
        }

        @Override
        public void onPartitionsLost(Collection<TopicPartition> partitions) {
            onLost();
        }

        @Override
        public void onPartitionsAssigned(Collection<TopicPartition> added) {
            refusals = 0;
            joining = false;
            dropIfOvertaken();
            granted = generation().generationId();
            claims = 0;
            consumer.pause(added);
            // Without a position the consumer would look for one, and hold up every poll while a transaction is
            // undecided.
            added.forEach(partition -> consumer.seek(partition, 0));
            member.onGranted(Objects.requireNonNull(
                    grant, "The consumer did not use the assignor that it was configured with."));
        }
    }
}

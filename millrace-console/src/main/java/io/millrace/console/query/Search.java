package io.millrace.console.query;

import io.millrace.console.http.Json;
import io.millrace.console.http.Member;
import io.millrace.console.http.Peers;
import io.millrace.console.query.QueryException.Reason;
import io.millrace.group.Endpoints;
import io.millrace.spi.InstanceView;
import io.millrace.spi.Replicas;
import io.millrace.support.KeyPartitions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.IntStream;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.streams.processor.TaskId;
import org.jspecify.annotations.Nullable;

/**
 * One routed query, from the choice of partitions to the merged page. It gives an answer only if every partition that
 * could hold a row has been read.
 *
 * <p>The assignment is only a hint of whom to ask. Whoever is asked decides for itself whether it may answer.
 */
final class Search {
    /** For one call. It doubles with each that times out, so that a slow read ends and a frozen instance is passed by. */
    private static final long FIRST_PATIENCE_MS = 2_000;

    private static final long PAUSE_STEP_MS = 10;
    private static final long MAX_PAUSE_MS = 100;

    private final InstanceView instance;
    private final Replicas replicas;
    private final Peers peers;
    private final Question question;
    private final Options options;
    private final @Nullable Place after;
    private final long limit;
    private final long deadlineNanos;
    private final Head head;
    private final List<Answer.Source> sources = new ArrayList<>();
    /** The partitions that have yet to be read, each with the last reason why. */
    private final SortedMap<Integer, String> missing = new TreeMap<>();

    private long patienceMs = FIRST_PATIENCE_MS;
    private Count counted = Count.NONE;

    /** An {@link Answer} in bytes. The count is null unless it was asked for. */
    record Result(
            List<Stored> rows,
            @Nullable String next,
            List<Answer.Source> sources,
            @Nullable Count count) {}

    Search(InstanceView instance, Replicas replicas, Peers peers, Question question, Options options) {
        this.instance = instance;
        this.replicas = replicas;
        this.peers = peers;
        this.question = question;
        this.options = options;
        this.after = question.wantsOneRow() || options.cursor() == null ? null : Place.of(options.cursor(), question);
        this.limit = question.wantsOneRow() ? 1 : options.limit();
        this.deadlineNanos = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(options.timeoutMs());
        this.head = new Head(limit, question.order());
    }

    /**
     * A record's key is most likely where the default partitioner puts it. But no instance knows how the input was
     * written, so a miss there proves nothing.
     */
    Result run() {
        int count = partitionCount();
        byte[] key = question.onlyKey();
        Long chosen = options.partition();
        if (chosen != null) {
            if (chosen >= count) {
                throw new QueryException(
                        Reason.BAD_REQUEST,
                        "Store %s has the partitions 0 to %d.".formatted(question.store(), count - 1));
            }
            gather(List.of(chosen.intValue()));
        } else {
            int likeliest = key != null && replicas.isByRecordKey(question.store()) ? KeyPartitions.of(key, count) : -1;
            if (likeliest >= 0) {
                gather(List.of(likeliest));
            }
            if (head.rows().rows().isEmpty()) {
                gather(IntStream.range(0, count)
                        .filter(other -> other != likeliest)
                        .boxed()
                        .toList());
            }
        }
        Head.Rows found = head.rows();
        if (question.wantsOneRow() && found.more()) {
            throw new QueryException(
                    Reason.AMBIGUOUS,
                    "Several partitions of store %s hold this key.".formatted(question.store()),
                    "Name a partition, or read the range from the key to itself.");
        }
        sources.sort(Comparator.comparingInt(Answer.Source::partition));
        return new Result(
                found.rows(),
                found.more() ? found.rows().get(found.rows().size() - 1).place().cursor(question) : null,
                List.copyOf(sources),
                options.count() ? counted : null);
    }

    private int partitionCount() {
        for (int attempt = 0; ; attempt++) {
            int count = replicas.partitions(question.store());
            if (count > 0) {
                return count;
            }
            pause(attempt, "The instance has not joined its group.");
        }
    }

    private void gather(Collection<Integer> partitions) {
        partitions.forEach(partition -> missing.put(partition, ""));
        for (int attempt = 0; !missing.isEmpty(); attempt++) {
            ask(attempt);
            if (!missing.isEmpty()) {
                pause(
                        attempt,
                        "Partition %d could not be read. %s"
                                .formatted(missing.firstKey(), whyMissing(missing.firstKey())));
            }
        }
    }

    private String whyMissing(int partition) {
        boolean owned = replicas.isGlobal(question.store())
                || instance.consoles().values().stream()
                        .anyMatch(console -> console.active().contains(replicas.task(question.store(), partition)));
        return owned
                ? missing.getOrDefault(partition, "")
                : "No instance with a console owns it. Set millrace.console.port on all instances.";
    }

    private void ask(int attempt) {
        Map<String, Endpoints.Hosted> consoles = instance.consoles();
        Map<String, List<Integer>> shares = new HashMap<>();
        for (int partition : missing.keySet()) {
            shares.computeIfAbsent(choose(consoles, partition, attempt), first -> new ArrayList<>())
                    .add(partition);
        }
        List<Integer> own = shares.remove(peers.self().announcement());
        long callMs = Math.max(1, Math.min(patienceMs, remainingMs()));
        // A guess that fails, or a call that the deadline cuts short, says less than the reason that is known.
        boolean explains = attempt == 0 || (callMs == patienceMs && (options.standby() || attempt % 2 == 0));
        Map<String, CompletableFuture<byte[]>> calls = new HashMap<>();
        shares.forEach((member, partitions) -> calls.put(
                member,
                peers.get(Member.of(member), requestFor(partitions, callMs).url(), Duration.ofMillis(callMs))));
        if (own != null) {
            take(requestFor(own, callMs).run(replicas, peers.self().address().toString()), explains);
        }
        calls.forEach((member, call) -> {
            try {
                take(Json.read(call.get(), PartitionRequest.Report.class), explains);
            } catch (ExecutionException e) {
                if (e.getCause() instanceof TimeoutException) {
                    patienceMs = Math.min(Options.MAX_TIMEOUT_MS, 2 * patienceMs);
                }
                if (explains) {
                    String why = "The call to %s failed: %s"
                            .formatted(
                                    Member.of(member).address(),
                                    e.getCause() instanceof Peers.Mismatch mismatch
                                            ? mismatch.getMessage()
                                            : e.getCause() + ".");
                    shares.getOrDefault(member, List.of()).forEach(partition -> missing.put(partition, why));
                }
            } catch (InterruptedException e) {
                throw new InterruptException(e);
            }
        });
    }

    private PartitionRequest requestFor(List<Integer> partitions, long callMs) {
        return new PartitionRequest(
                question, after, limit, partitions, options.standby(), options.maxLag(), options.count(), callMs / 2);
    }

    /** Every second try goes to another than the owner, since an instance that is leaving hears of no new assignment. */
    private String choose(Map<String, Endpoints.Hosted> consoles, int partition, int attempt) {
        String self = peers.self().announcement();
        if (replicas.isGlobal(question.store())) {
            return self;
        }
        TaskId task = replicas.task(question.store(), partition);
        String owner = self;
        List<String> standbys = new ArrayList<>();
        List<String> others = new ArrayList<>();
        for (Map.Entry<String, Endpoints.Hosted> console : consoles.entrySet()) {
            if (console.getValue().active().contains(task)) {
                owner = console.getKey();
            } else if (console.getValue().standbys().contains(task)) {
                standbys.add(console.getKey().equals(self) ? 0 : standbys.size(), console.getKey());
            } else {
                others.add(console.getKey());
            }
        }
        List<String> turns = new ArrayList<>(standbys);
        if (options.standby()) {
            turns.add(owner);
            return turns.get(attempt % turns.size());
        }
        turns.addAll(others);
        return attempt % 2 == 0 || turns.isEmpty() ? owner : turns.get(attempt / 2 % turns.size());
    }

    private void take(PartitionRequest.Report report, boolean explains) {
        if (report.unsupported() != null) {
            throw new QueryException(
                    Reason.UNSUPPORTED,
                    "Store %s cannot answer this: %s".formatted(question.store(), report.unsupported()));
        }
        head.add(report.head());
        counted = counted.plus(Objects.requireNonNullElse(report.count(), Count.NONE));
        sources.addAll(report.sources());
        report.sources().forEach(source -> missing.remove(source.partition()));
        if (explains) {
            missing.putAll(report.missing());
        }
    }

    private long remainingMs() {
        return TimeUnit.NANOSECONDS.toMillis(deadlineNanos - System.nanoTime());
    }

    private void pause(int attempt, String why) {
        boolean stopped = instance.state().hasCompletedShutdown()
                || (instance.state().isShuttingDown() && peers.others().isEmpty());
        if (stopped || remainingMs() <= 0) {
            throw stopped
                    ? new QueryException(
                            Reason.UNAVAILABLE,
                            "This instance is in state %s. Ask another.".formatted(instance.state()))
                    : new QueryException(
                            Reason.UNAVAILABLE,
                            "Store %s gave no answer in %d ms. %s"
                                    .formatted(question.store(), options.timeoutMs(), why),
                            "Retry, allow more time, or ask for a standby.");
        }
        try {
            Thread.sleep(Math.max(0, Math.min(Math.min(MAX_PAUSE_MS, attempt * PAUSE_STEP_MS), remainingMs())));
        } catch (InterruptedException e) {
            throw new InterruptException(e);
        }
    }
}

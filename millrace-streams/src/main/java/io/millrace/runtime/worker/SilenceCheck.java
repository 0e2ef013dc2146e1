package io.millrace.runtime.worker;

import io.millrace.kafka.Futures;
import io.millrace.runtime.thread.Mailbox;
import io.millrace.time.EndsListener;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.LongSupplier;
import org.apache.kafka.common.TopicPartition;

/**
 * Asks the brokers where the partitions of a task end, before one of them counts as silent. The consumer knows only what
 * its last fetch showed, so to it a partition whose fetches stall looks like one that has nothing new.
 *
 * <p>All threads share one request, since the admin client sends a broker only one at a time. Each task has its answer as
 * soon as its own partitions do.
 */
final class SilenceCheck {
    private static final long PAUSE_MS = 250;

    record Question(Collection<TopicPartition> partitions, EndsListener listener) {}

    private final Function<Set<TopicPartition>, Map<TopicPartition, CompletableFuture<Long>>> brokers;
    private final LongSupplier clock;

    /** By the thread that asks. */
    private final Map<Mailbox, List<Question>> unsent = new LinkedHashMap<>();

    private long askedAtMs;
    private CompletableFuture<?> request = CompletableFuture.completedFuture(null);

    SilenceCheck(
            Function<Set<TopicPartition>, Map<TopicPartition, CompletableFuture<Long>>> brokers, LongSupplier clock) {
        this.brokers = brokers;
        this.clock = clock;
    }

    /** Takes the questions of a thread's tasks in place of its earlier ones. The thread calls again while it has any. */
    void askIfDue(Mailbox thread, List<RunningTask> running) {
        List<Question> questions = new ArrayList<>();
        for (RunningTask task : running) {
            EndsListener listener = task.task.awaitedEnds();
            if (listener != null) {
                questions.add(new Question(task.inputs(), listener));
            }
        }
        ask(thread, questions);
    }

    synchronized void ask(Mailbox thread, List<Question> questions) {
        if (questions.isEmpty()) {
            unsent.remove(thread);
            return;
        }
        unsent.put(thread, questions);
        long nowMs = clock.getAsLong();
        // An answer is not awaited for long, since the client asks for a deleted topic until it times out.
        if (Math.abs(nowMs - askedAtMs) >= (request.isDone() ? PAUSE_MS : TimeWatch.LOST_MS)) {
            send(nowMs);
        }
    }

    private void send(long nowMs) {
        Set<TopicPartition> partitions = new LinkedHashSet<>();
        unsent.values().forEach(questions -> questions.forEach(question -> partitions.addAll(question.partitions)));
        Map<TopicPartition, CompletableFuture<Long>> ends = brokers.apply(partitions);
        askedAtMs = nowMs;
        request = Futures.gather(ends);
        unsent.forEach((thread, questions) -> questions.forEach(question -> answer(thread, question, ends, nowMs)));
        unsent.clear();
    }

    private void answer(
            Mailbox thread, Question question, Map<TopicPartition, CompletableFuture<Long>> all, long fromMs) {
        Map<TopicPartition, CompletableFuture<Long>> own = new HashMap<>();
        question.partitions.forEach(partition -> own.put(partition, Objects.requireNonNull(all.get(partition))));
        var unused = Futures.gather(own).whenComplete((ends, failure) -> {
            boolean inReach = failure == null && clock.getAsLong() - fromMs <= TimeWatch.LOST_MS;
            thread.post(() -> question.listener.hear(inReach ? ends : null));
        });
    }
}

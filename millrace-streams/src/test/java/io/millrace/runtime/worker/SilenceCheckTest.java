package io.millrace.runtime.worker;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.runtime.thread.Mailbox;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TimeoutException;
import org.junit.jupiter.api.Test;

class SilenceCheckTest {
    private final List<Map<TopicPartition, CompletableFuture<Long>>> requests = new ArrayList<>();
    private final List<String> heard = new ArrayList<>();
    private final Mailbox thread = new Mailbox();
    private long nowMs = 10_000;
    private final SilenceCheck check = new SilenceCheck(this::request, () -> nowMs);

    private Map<TopicPartition, CompletableFuture<Long>> request(Set<TopicPartition> partitions) {
        Map<TopicPartition, CompletableFuture<Long>> ends = new HashMap<>();
        partitions.forEach(partition -> ends.put(partition, new CompletableFuture<>()));
        requests.add(ends);
        return ends;
    }

    private void ask(Mailbox asking, int... tasks) {
        check.ask(
                asking,
                IntStream.of(tasks)
                        .mapToObj(task -> new SilenceCheck.Question(
                                List.of(new TopicPartition("a", task)), ends -> heard.add(task + ": " + ends)))
                        .toList());
    }

    private CompletableFuture<Long> end(int request, int task) {
        return Objects.requireNonNull(requests.get(request).get(new TopicPartition("a", task)));
    }

    @Test
    void threadsShareOneRequest() {
        List<Mailbox> threads = Stream.generate(Mailbox::new).limit(32).toList();
        for (int round = 0; round < 10; round++, nowMs += 50) {
            IntStream.range(0, threads.size()).forEach(task -> ask(threads.get(task), task));
            requests.forEach(request -> request.values().forEach(end -> end.complete(7L)));
        }
        assertThat(requests).hasSize(2);
        threads.get(31).drain();
        assertThat(heard).containsExactly("31: {a-31=7}");
    }

    @Test
    void aPartitionWithoutALeaderDelaysOnlyItsOwnTask() {
        ask(thread, 0, 1);
        end(0, 0).complete(7L);
        thread.drain();
        assertThat(heard).containsExactly("0: {a-0=7}");
        end(0, 1).completeExceptionally(new TimeoutException());
        thread.drain();
        assertThat(heard).containsExactly("0: {a-0=7}", "1: null");
    }

    @Test
    void anAnswerThatTakesTooLongIsNotAwaitedAndSaysThatContactWasLost() {
        ask(thread, 0);
        nowMs += TimeWatch.LOST_MS - 1;
        ask(thread, 0);
        assertThat(requests).hasSize(1);
        nowMs += 2;
        ask(thread, 0);
        end(0, 0).complete(7L);
        end(1, 0).complete(8L);
        thread.drain();
        assertThat(heard).containsExactly("0: null", "0: {a-0=8}");
    }

    @Test
    void aQuestionThatIsNoLongerAskedIsNotSent() {
        ask(thread, 0);
        ask(thread, 1);
        ask(thread);
        nowMs += TimeWatch.LOST_MS;
        ask(new Mailbox(), 2);
        assertThat(requests.get(1)).containsOnlyKeys(new TopicPartition("a", 2));
    }
}

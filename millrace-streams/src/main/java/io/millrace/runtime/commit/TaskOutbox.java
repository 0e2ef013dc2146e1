package io.millrace.runtime.commit;

import io.millrace.task.Outbox;
import io.millrace.trace.Tracer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;

/** Sends each record of one task at once, or keeps it for the task's next commit, as the {@link Guarantee} says. */
final class TaskOutbox implements Outbox {
    private final ThreadOutput output;
    private RecordBuffer waiting;

    /** Whether a record has been kept since none was, so that later ones must not overtake it. */
    private boolean keepsRecords;

    private boolean sentAtOnce;

    TaskOutbox(ThreadOutput output) {
        this.output = output;
        this.waiting = output.newBuffer();
    }

    @Override
    public void send(ProducerRecord<byte[], byte[]> record, @Nullable SendFailureHandler onFailure) {
        if (output.isTransactional(record.topic()) && (keepsRecords || output.mayHaveTransactions())) {
            keepsRecords = true;
            if (Tracer.AGENT != null) {
                // Another thread sends it.
                Tracer.AGENT.mark(record.headers());
            }
            output.countWaiting(waiting.add(record, onFailure));
        } else {
            sentAtOnce = true;
            output.send(record, onFailure);
        }
    }

    @Override
    public int partitionCount(String topic) {
        return output.partitionCount(topic);
    }

    @Override
    public boolean isFull() {
        return output.isFull();
    }

    @Override
    public @Nullable Tracer tracer() {
        return Tracer.find();
    }

    int waitingRecords() {
        return waiting.count();
    }

    /** The caller must close them. */
    RecordBuffer takeWaiting() {
        RecordBuffer taken = waiting;
        waiting = output.newBuffer();
        output.countWaiting(-taken.bytes());
        return taken;
    }

    /** Whether it has sent a record at once since this was last asked. */
    boolean takeSentAtOnce() {
        boolean sent = sentAtOnce;
        sentAtOnce = false;
        return sent;
    }

    /** Says that all that was taken has arrived. If there turned out to be no transactions, nothing waits from now on. */
    void committed() {
        if (keepsRecords && !output.mayHaveTransactions()) {
            keepsRecords = false;
            try (RecordBuffer kept = takeWaiting()) {
                kept.forEach((index, record, onFailure) ->
                        Tracer.sendWithin(record.headers(), () -> send(record, onFailure)));
            }
        }
    }
}

package io.millrace.bench.parallel;

import io.confluent.parallelconsumer.ParallelConsumerOptions;
import io.confluent.parallelconsumer.reactor.ReactorProcessor;
import io.millrace.bench.Job;
import io.millrace.bench.LargeBatches;
import io.millrace.bench.Usage;
import io.millrace.bench.operators.Lookup;
import io.millrace.bench.operators.Service;
import io.millrace.bench.workload.Ports;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** The measured JVM of Confluent's parallel consumer: the look-up, in the order of keys, with no thread for each call. */
final class ParallelLookup {
    private ParallelLookup() {}

    public static void main(String[] arguments) throws IOException, InterruptedException {
        Job job = Job.accept(arguments);
        Map<String, Object> reading = new HashMap<>(LargeBatches.CONSUMER);
        reading.putAll(Map.of(
                "bootstrap.servers",
                job.bootstrapServers(),
                "group.id",
                job.id(),
                "enable.auto.commit",
                false,
                "auto.offset.reset",
                "earliest"));
        Map<String, Object> writing = new HashMap<>(LargeBatches.PRODUCER);
        writing.put("bootstrap.servers", job.bootstrapServers());
        Service service = new Service();
        CountDownLatch unanswered = new CountDownLatch(job.records());

        Usage start = Usage.now();
        var producer = new KafkaProducer<>(writing, new StringSerializer(), new StringSerializer());
        var processor = new ReactorProcessor<>(
                ParallelConsumerOptions.<String, String>builder()
                        .consumer(new KafkaConsumer<>(reading, new StringDeserializer(), new StringDeserializer()))
                        .ordering(ParallelConsumerOptions.ProcessingOrder.KEY)
                        .maxConcurrency(Lookup.IN_FLIGHT)
                        .build(),
                Schedulers::immediate);
        processor.subscribe(List.of(Ports.LEFT));
        // A record counts as done before its result is acknowledged, which asks less than at-least-once.
        processor.react(record -> Mono.fromFuture(service.call(record.value())).doOnNext(answer -> {
            var unused = producer.send(new ProducerRecord<>(Ports.OUTPUT, record.key(), answer));
            unanswered.countDown();
        }));
        while (!unanswered.await(100, TimeUnit.MILLISECONDS)) {
            if (processor.isClosedOrFailed()) {
                throw new IllegalStateException("The parallel consumer has stopped.", processor.getFailureCause());
            }
        }
        producer.close();
        processor.closeDrainFirst();
        job.finish(Usage.since(start));
    }
}

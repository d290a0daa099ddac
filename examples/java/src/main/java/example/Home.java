package example;

import io.grpc.Channel;
import io.grpc.Grpc;
import io.grpc.InsecureChannelCredentials;
import io.grpc.Metadata;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import io.grpc.stub.MetadataUtils;
import java.util.concurrent.TimeUnit;
import vitrine.v1.ComposeHomeRequest;
import vitrine.v1.GetProfileRequest;
import vitrine.v1.HomeServiceGrpc;
import vitrine.v1.ProfileServiceGrpc;

/** Prints a visitor's home page and profile. */
public final class Home {
  private static final long TIMEOUT_SECONDS = 10;

  private Home() {}

  /** Takes the admin listener's address and a visitor id. */
  public static void main(String[] args) throws InterruptedException {
    if (args.length != 2) {
      throw new IllegalArgumentException("usage: Home ADDRESS VISITOR_ID");
    }
    var channel =
        Grpc.newChannelBuilder(args[0], InsecureChannelCredentials.create())
            .intercept(MetadataUtils.newAttachHeadersInterceptor(credentials()))
            .build();
    try {
      printPage(channel, args[1]);
      printProfile(channel, args[1]);
    } finally {
      channel.shutdown().awaitTermination(TIMEOUT_SECONDS, TimeUnit.SECONDS);
    }
  }

  private static Metadata credentials() {
    var headers = new Metadata();
    var key = System.getenv("VITRINE_KEY");
    if (key != null && !key.isEmpty()) {
      var authorization = Metadata.Key.of("authorization", Metadata.ASCII_STRING_MARSHALLER);
      headers.put(authorization, "Bearer " + key);
    }
    return headers;
  }

  private static void printPage(Channel channel, String visitor) {
    var home = HomeServiceGrpc.newBlockingStub(channel);
    var request = ComposeHomeRequest.newBuilder().setVisitorId(visitor).setCarousels(4).setSlots(5);
    var page =
        home.withDeadlineAfter(TIMEOUT_SECONDS, TimeUnit.SECONDS).composeHome(request.build());
    for (var row : page.getCarouselsList()) {
      System.out.println("row: " + row.getTitle());
      for (var card : row.getCardsList()) {
        System.out.println("  card: " + card.getTitle());
      }
    }
  }

  private static void printProfile(Channel channel, String visitor) {
    var profiles = ProfileServiceGrpc.newBlockingStub(channel);
    var request = GetProfileRequest.newBuilder().setVisitorId(visitor);
    try {
      var answer =
          profiles.withDeadlineAfter(TIMEOUT_SECONDS, TimeUnit.SECONDS).getProfile(request.build());
      for (var scored : answer.getProfile().getInterestsList()) {
        System.out.println("interest: " + scored.getInterest().getLabel());
      }
    } catch (StatusRuntimeException error) {
      if (error.getStatus().getCode() != Status.Code.NOT_FOUND) {
        throw error;
      }
      System.out.println("no profile yet");
    }
  }
}

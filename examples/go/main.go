// Prints a visitor's home page and profile.
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"

	pb "example/gen/vitrine/v1"
)

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: go run . ADDRESS VISITOR_ID")
	}
	if err := run(os.Args[1], os.Args[2]); err != nil {
		log.Fatal(err)
	}
}

func run(address, visitor string) error {
	conn, err := grpc.NewClient(address, grpc.WithTransportCredentials(insecure.NewCredentials()))
	if err != nil {
		return err
	}
	defer conn.Close()

	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
	defer cancel()
	if key := os.Getenv("VITRINE_KEY"); key != "" {
		ctx = metadata.AppendToOutgoingContext(ctx, "authorization", "Bearer "+key)
	}
	if err := printPage(ctx, pb.NewHomeServiceClient(conn), visitor); err != nil {
		return err
	}
	return printProfile(ctx, pb.NewProfileServiceClient(conn), visitor)
}

func printPage(ctx context.Context, home pb.HomeServiceClient, visitor string) error {
	page, err := home.ComposeHome(ctx, &pb.ComposeHomeRequest{VisitorId: visitor, Carousels: 4, Slots: 5})
	if err != nil {
		return fmt.Errorf("composing the page: %w", err)
	}
	for _, row := range page.GetCarousels() {
		fmt.Println("row:", row.GetTitle())
		for _, card := range row.GetCards() {
			fmt.Println("  card:", card.GetTitle())
		}
	}
	return nil
}

func printProfile(ctx context.Context, profiles pb.ProfileServiceClient, visitor string) error {
	answer, err := profiles.GetProfile(ctx, &pb.GetProfileRequest{VisitorId: visitor})
	if status.Code(err) == codes.NotFound {
		fmt.Println("no profile yet")
		return nil
	}
	if err != nil {
		return fmt.Errorf("reading the profile: %w", err)
	}
	for _, scored := range answer.GetProfile().GetInterests() {
		fmt.Println("interest:", scored.GetInterest().GetLabel())
	}
	return nil
}

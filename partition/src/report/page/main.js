showHeading();
showVerdict();
showLoads();
showMoves();
showTraffic();
const icicle = new Icicle();
showFamilies(icicle);
